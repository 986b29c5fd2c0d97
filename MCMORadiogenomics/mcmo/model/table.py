"""Prediction from a feature table."""

from typing import TYPE_CHECKING

import pandas as pd

from mcmo.base.files import StrPath
from mcmo.cohort.columns import MEASURED_SEGMENT, PHASE, READER
from mcmo.cohort.table import read_feature_table
from mcmo.model.clinical import parse_columns
from mcmo.model.context import context_doubts, unseen_batch_notes
from mcmo.model.predicted import PredictedCase
from mcmo.model.prediction import predict_rows

if TYPE_CHECKING:
    from mcmo.model.model import Model


def predict_table(model: "Model", source: StrPath | pd.DataFrame) -> tuple[list[PredictedCase], list[str]]:
    """The cases, and notes on the table."""
    asked = [variable.name for variable in model.clinical]
    table = read_feature_table(
        source, features=model.feature_names, settings=model.settings, not_features=asked
    )
    columns = parse_columns(model.clinical, {name: table.text(name) for name in table.columns})
    by_gene = {
        name: predict_rows(gene, table.values, columns, model.notes) for name, gene in model.genes.items()
    }
    scans = {name: table.text(name) for name in (PHASE, READER) if name in table.columns}
    cases = []
    for row, (segment, phase) in enumerate(zip(table.text(MEASURED_SEGMENT), table.text(PHASE), strict=True)):
        doubts = context_doubts(model, segment, phase)
        predictions = {gene: rows[row].doubted(doubts) for gene, rows in by_gene.items()}
        cases.append(PredictedCase(table.case_ids[row], predictions, {k: v[row] for k, v in scans.items()}))
    return cases, [*model.notes, *table.notes, *unseen_batch_notes(model, columns)]
