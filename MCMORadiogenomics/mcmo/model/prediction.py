"""A gene's score, probability and call for each case, with the reasons to doubt them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from mcmo.base import Floats
from mcmo.learning import Columns
from mcmo.model.gene import GeneModel
from mcmo.validation import CUT

Call = Literal["positive", "negative", "indeterminate"]

_DRIVERS_SHOWN = 8
_MOST_MISSING = 0.25


@dataclass(frozen=True)
class Driver:
    """A feature that moved the score."""

    feature: str
    value: float
    training_median: float
    effect: float
    """The score, less what it would be with this feature at the training median."""


@dataclass(frozen=True)
class Prediction:
    score: float
    """The classifiers' fused score, under equal class priors. Above 0.5 screens positive."""
    probability: float
    """The chance of a mutation, calibrated on held-out cases. Read it beside ``base_rate``."""
    call: Call
    reasons: tuple[str, ...]
    """Why the call is indeterminate; otherwise empty."""
    votes: dict[str, float]
    base_rate: float
    notes: tuple[str, ...] = ()
    contour_scores: dict[str, float] = field(default_factory=dict)
    """The score after each small change to the contour. Empty for a row of a table."""
    drivers: tuple[Driver, ...] = ()

    def doubted(self, reasons: Sequence[str]) -> "Prediction":
        return replace(self, call="indeterminate", reasons=(*self.reasons, *reasons)) if reasons else self

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"drivers": [vars(driver) for driver in self.drivers]}


def predict_rows(
    gene: GeneModel, values: Floats, columns: Columns, notes: tuple[str, ...]
) -> list[Prediction]:
    solution_scores, votes = gene.predictor.scores_and_votes(values, columns)
    scores = gene.ensemble.pareto.score(solution_scores, gene.ensemble.thresholds)
    probabilities = gene.probabilities(scores)
    predictions = []
    for row, doubts in enumerate(_doubts(gene, values)):
        prediction = Prediction(
            score=float(scores[row]),
            probability=float(probabilities[row]),
            call="positive" if scores[row] > CUT else "negative",
            reasons=(),
            votes=dict(zip(gene.ensemble.classifiers, votes[row].tolist(), strict=True)),
            base_rate=gene.validation.base_rate,
            notes=notes,
        )
        predictions.append(prediction.doubted(doubts))
    return predictions


def explained(
    prediction: Prediction,
    gene: GeneModel,
    names: Sequence[str],
    row: Floats,
    columns: Columns,
    contour_rows: Mapping[str, Floats],
) -> Prediction:
    """Add what moved one case's score, and how it stands up to small changes of the contour."""
    predictor = gene.predictor
    used = np.flatnonzero(predictor.feature_usage.any(axis=0) & np.isfinite(row + predictor.medians))
    typical = np.tile(row, (len(used), 1))
    typical[np.arange(len(used)), used] = predictor.medians[used]
    rows = np.vstack([typical, *contour_rows.values()])
    scores = predictor.score(rows, {name: column.repeat(len(rows)) for name, column in columns.items()})

    effects = prediction.score - scores[: len(used)]
    drivers = tuple(
        Driver(names[used[i]], float(row[used[i]]), float(predictor.medians[used[i]]), float(effects[i]))
        for i in np.argsort(-np.abs(effects), kind="stable")[:_DRIVERS_SHOWN]
        if abs(effects[i]) > 1e-9
    )
    contour_scores = dict(zip(contour_rows, scores[len(used) :].tolist(), strict=True))
    flips = [name for name, score in contour_scores.items() if (score > CUT) != (prediction.score > CUT)]
    doubts = (
        [f"The call flips when the contour changes by one voxel ({', '.join(flips).replace('_', ' ')})."]
        if flips
        else []
    )
    return replace(prediction, contour_scores=contour_scores, drivers=drivers).doubted(doubts)


def _doubts(gene: GeneModel, values: Floats) -> list[list[str]]:
    general = []
    if not gene.validation.beats_chance:
        general.append(f"The model was not shown to beat chance: AUC {gene.validation.metrics['auc']}.")
    elif gene.confounders:
        general.append(f"The model may only have learned to recognise the {' or '.join(gene.confounders)}.")
    doubts = [list(general) for _ in values]
    novelty = gene.predictor.novelty
    usual = novelty.mean_range
    if usual:
        for index in np.flatnonzero(usual.excludes(values)):
            doubts[index].append(
                f"The tumour's mean of {values[index, usual.feature]:.0f} HU is unlike the training cases "
                f"({usual.low:.0f} to {usual.high:.0f} HU). Check the contrast phase and the contour."
            )
    for index in np.flatnonzero(novelty.is_distant(values)):
        doubts[index].append("The tumour's features, taken together, are unlike the training cases.")
    missing = ~np.isfinite(values[:, gene.predictor.feature_usage.any(axis=0)])
    for index in np.flatnonzero(missing.sum(axis=1) > _MOST_MISSING * missing.shape[1]):
        doubts[index].append(
            f"{missing[index].sum()} of the model's {missing.shape[1]} features are missing."
        )
    return doubts
