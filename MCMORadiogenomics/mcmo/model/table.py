"""Prediction from a feature table."""

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from mcmo.base import Progress, StrPath, track
from mcmo.cohort import MEASURED_SEGMENT, PHASE, READER
from mcmo.dataset import read_feature_table
from mcmo.model.context import context_doubts, unseen_notes
from mcmo.model.predicted import PredictedCase
from mcmo.model.prediction import Prediction
from mcmo.model.scoring import predict_rows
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
    facts = {name: table.text(name) for name in table.columns}
    columns = parse_columns(model.clinical, facts)
    by_outcome: dict[str, list[Prediction]] = {outcome: [] for outcome in model.genes}
    starts = range(0, len(table.values), _ROWS_AT_ONCE)
    for start in track(starts, "Predicting", len(starts), progress):
        part = slice(start, start + _ROWS_AT_ONCE)
        given = {name: column[part] for name, column in columns.items()}
        for outcome in model.genes:
            by_outcome[outcome] += predict_rows(model, outcome, table.values[part], given)

    cases, segments, phases = [], table.text(MEASURED_SEGMENT), table.text(PHASE)
    unseen = unseen_notes(model, facts)
    for row, case_id in enumerate(table.case_ids):
        doubts, notes = context_doubts(model, segments[row], phases[row]), model.notes
        if unseen:
            notes += tuple(
                unseen_notes(model, {name: column[row : row + 1] for name, column in facts.items()})
            )
        predictions = {}
        for outcome, rows in by_outcome.items():
            predictions[outcome] = replace(rows[row], notes=notes).doubted(doubts)
        scan = {name: facts[name][row] for name in (PHASE, READER) if name in facts}
        cases.append(PredictedCase(case_id, predictions, scan))
    return cases, [*model.notes, *table.notes, *unseen]
