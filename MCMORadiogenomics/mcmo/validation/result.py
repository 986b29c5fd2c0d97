"""How a model did on held-out cases, kept in a form that can follow new thresholds without a refit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base import Bools, Floats, Stored
from mcmo.learning import ParetoSet
from mcmo.validation.calibration import Calibration, cross_calibrated, fit_calibration
from mcmo.validation.curves import Roc, roc_curve
from mcmo.validation.folds import Folds
from mcmo.validation.intervals import Interval
from mcmo.validation.metrics import estimate_metrics

CHANCE = 0.5


@dataclass(frozen=True)
class FoldOutcome(Stored):
    pareto: ParetoSet
    solution_scores: Floats
    """The held-out cases by the solutions of this fold's Pareto set."""
    unlike: Bools
    """Which held-out cases were unlike this fold's training cases."""

    def scores(self, thresholds: tuple[float, float]) -> Floats:
        return self.pareto.score(self.solution_scores, thresholds)

    def unfixed(self) -> "FoldOutcome":
        """Without the fold's own fixed cut-off, which has no bearing on a probability."""
        return replace(self, pareto=self.pareto.unfixed())


@dataclass(frozen=True)
class Validation(Stored):
    folds: Folds
    outcomes: tuple[FoldOutcome, ...]
    thresholds: tuple[float, float]
    calibration: Calibration
    metrics: dict[str, Interval]

    @property
    def cases(self) -> int:
        return len(self.folds.labels)

    @property
    def mutants(self) -> int:
        return int(self.folds.labels.sum())

    @property
    def base_rate(self) -> float:
        return self.mutants / self.cases

    @property
    def beats_chance(self) -> bool:
        return bool(self.metrics["auc"].low > CHANCE)

    @cached_property
    def scores(self) -> Floats:
        return _scores(self.folds, self.outcomes, self.thresholds)

    @cached_property
    def probabilities(self) -> Floats:
        unfixed = _scores(self.folds, map(FoldOutcome.unfixed, self.outcomes), self.thresholds)
        return _probabilities(self.folds, unfixed, self.calibration)

    @cached_property
    def unlike(self) -> Bools:
        return by_round(self.folds, (outcome.unlike for outcome in self.outcomes)).astype(bool)

    @cached_property
    def roc(self) -> Roc:
        return roc_curve(self.folds, self.scores)

    def with_thresholds(
        self, thresholds: tuple[float, float], calibration: Calibration | None = None
    ) -> "Validation":
        return assess(self.folds, tuple(map(FoldOutcome.unfixed, self.outcomes)), thresholds, calibration)

    def to_json(self) -> dict[str, Any]:
        counts = {"beats_chance": self.beats_chance, "cases": self.cases, "mutants": self.mutants}
        return {name: interval.to_json() for name, interval in self.metrics.items()} | counts


def assess(
    folds: Folds,
    outcomes: tuple[FoldOutcome, ...],
    thresholds: tuple[float, float],
    calibration: Calibration | None = None,
) -> Validation:
    """Measure held-out outcomes. A finished model brings its own calibration; folds learn theirs."""
    scores = _scores(folds, outcomes, thresholds)
    unfixed = _scores(folds, map(FoldOutcome.unfixed, outcomes), thresholds)
    calibration = calibration or fit_calibration(unfixed, folds.labels)
    estimates = estimate_metrics(folds, scores, _probabilities(folds, unfixed, calibration))
    metrics = {name: estimate.interval() for name, estimate in estimates.items()}
    return Validation(folds, outcomes, thresholds, calibration, metrics)


def by_round(folds: Folds, per_fold: Iterable[NDArray[Any]]) -> Floats:
    """Lay each fold's held-out values out as rounds by cases."""
    values = np.empty(folds.assignment.shape)
    for (round_, held_out), fold_values in zip(folds, per_fold, strict=True):
        values[round_, held_out] = fold_values
    return values


def _scores(folds: Folds, outcomes: Iterable[FoldOutcome], thresholds: tuple[float, float]) -> Floats:
    return by_round(folds, (outcome.scores(thresholds) for outcome in outcomes))


def _probabilities(folds: Folds, scores: Floats, calibration: Calibration) -> Floats:
    return cross_calibrated(folds, scores) if folds.refitted else calibration(scores)
