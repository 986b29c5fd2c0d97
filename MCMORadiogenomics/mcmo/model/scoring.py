"""From cases' features to their predictions, and what moved one case's score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from mcmo.base import Floats
from mcmo.learning import Columns, Predictor
from mcmo.model.doubts import case_doubts, model_doubts
from mcmo.model.prediction import Driver, Prediction
from mcmo.validation import CUT

if TYPE_CHECKING:
    from mcmo.model.model import Model

_DRIVERS_SHOWN = 8


def predict_rows(model: "Model", outcome: str, values: Floats, columns: Columns) -> list[Prediction]:
    gene = model.genes[outcome]
    solution_scores, votes = gene.predictor.scores_and_votes(values, columns)
    scores = gene.ensemble.pareto.score(solution_scores, gene.ensemble.thresholds)
    probabilities, general = gene.probabilities(scores), model_doubts(gene)
    predictions = []
    for row, doubts in enumerate(case_doubts(gene.predictor, model.feature_names, values, columns)):
        prediction = Prediction(
            outcome=outcome,
            classes=gene.classes,
            score=float(scores[row]),
            probability=float(probabilities[row]),
            call="positive" if scores[row] > CUT else "negative",
            reasons=(),
            votes=dict(zip(gene.ensemble.classifiers, votes[row].tolist(), strict=True)),
            base_rate=gene.validation.base_rate,
        )
        predictions.append(prediction.doubted([*general, *doubts]))
    return predictions


def explained(
    prediction: Prediction, predictor: Predictor, names: Sequence[str], row: Floats, columns: Columns
) -> Prediction:
    """Add what moved one case's score."""
    used = np.flatnonzero(predictor.feature_usage.any(axis=0) & np.isfinite(row + predictor.medians))
    typical = np.tile(row, (len(used), 1))
    typical[np.arange(len(used)), used] = predictor.medians[used]
    effects = prediction.score - _scores_of_one_case(predictor, typical, columns)
    drivers = []
    for place in np.argsort(-np.abs(effects), kind="stable")[:_DRIVERS_SHOWN]:
        if abs(effects[place]) > 1e-9:
            feature = used[place]
            numbers = row[feature], predictor.medians[feature], effects[place]
            drivers.append(Driver(names[feature], *map(float, numbers)))

    clinical_effects = {}
    for encoding in predictor.encodings:
        unknown = {**columns, encoding.name: np.array(["" if encoding.categories else np.nan])}
        clinical_effects[encoding.name] = prediction.score - predictor.score(row[None], unknown).item()
    return replace(prediction, drivers=tuple(drivers), clinical_effects=clinical_effects)


def with_nudged_outlines(
    prediction: Prediction, predictor: Predictor, rows: Mapping[str, Floats], columns: Columns
) -> Prediction:
    """Add how one case's score stands up to small changes of its outline."""
    if not rows:
        return prediction
    scores = _scores_of_one_case(predictor, np.array(list(rows.values())), columns)
    prediction = replace(prediction, contour_scores=dict(zip(rows, scores.tolist(), strict=True)))
    flips = np.array(list(rows))[(scores > CUT) != (prediction.score > CUT)]
    if not len(flips):
        return prediction
    nudges = ", ".join(flips).replace("_", " ")
    return prediction.doubted([f"The call flips when the outline is nudged by one voxel ({nudges})."])


def _scores_of_one_case(predictor: Predictor, rows: Floats, columns: Columns) -> Floats:
    return predictor.score(rows, {name: column.repeat(len(rows)) for name, column in columns.items()})
