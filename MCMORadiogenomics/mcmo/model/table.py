"""Prediction from a feature table."""

from typing import TYPE_CHECKING

import pandas as pd

from mcmo.base import Progress, StrPath, track
from mcmo.cohort import MEASURED_SEGMENT, PHASE, READER
from mcmo.dataset import read_feature_table
from mcmo.model.context import context_doubts, unseen_batch_notes
from mcmo.model.predicted import PredictedCase
from mcmo.model.prediction import Prediction, predict_rows
from mcmo.model.variables import parse_columns

if TYPE_CHECKING:
    from mcmo.model.model import Model

_ROWS_AT_ONCE = 1000


def predict_table(
    model: "Model", source: StrPath | pd.DataFrame, progress: Progress | None = None
) -> tuple[list[PredictedCase], list[str]]:
    """The cases, and notes on the table."""
    asked = [variable.name for variable in model.clinical]
    table = read_feature_table(
        source, features=model.feature_names, settings=model.settings, not_features=asked, progress=progress
    )
    columns = parse_columns(model.clinical, {name: table.text(name) for name in table.columns})
    parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(table.values), _ROWS_AT_ONCE)]
    by_gene: dict[str, list[Prediction]] = {name: [] for name in model.genes}
    for part in track(parts, "Predicting", len(parts), progress):
        given = {name: column[part] for name, column in columns.items()}
        for name, gene in model.genes.items():
            by_gene[name] += predict_rows(gene, table.values[part], given, model.notes)
    scans = {name: table.text(name) for name in (PHASE, READER) if name in table.columns}
    cases = []
    for row, (segment, phase) in enumerate(zip(table.text(MEASURED_SEGMENT), table.text(PHASE), strict=True)):
        doubts = context_doubts(model, segment, phase)
        predictions = {gene: rows[row].doubted(doubts) for gene, rows in by_gene.items()}
        cases.append(PredictedCase(table.case_ids[row], predictions, {k: v[row] for k, v in scans.items()}))
    return cases, [*model.notes, *table.notes, *unseen_batch_notes(model, columns)]
