"""How a model did on held-out cases, kept in a form that can follow new thresholds without a refit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base import Bools, Floats, Ints, Stored, numbered
from mcmo.learning import FEWEST_PATIENTS, ParetoSet
from mcmo.validation.associations import rank_test_p_value
from mcmo.validation.calibration import Calibration, cross_calibrated, fit_calibration
from mcmo.validation.curves import Roc, roc_curve
from mcmo.validation.folds import Folds
from mcmo.validation.intervals import Interval
from mcmo.validation.metrics import estimate_metrics

CHANCE = 0.5
FEWEST_PER_CLASS = 6
"""Nothing is claimed from a test set with fewer patients in a class."""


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


@dataclass(frozen=True, repr=False)
class Validation(Stored):
    folds: Folds
    outcomes: tuple[FoldOutcome, ...]
    thresholds: tuple[float, float]
    calibration: Calibration
    metrics: dict[str, Interval]
    rank_test_p: float = 0.0
    """For a finished model: DeLong's interval alone is too narrow in a small test set."""

    def __repr__(self) -> str:
        return f"<Validation: AUC {self.metrics['auc']} on {self.cases} cases>"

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
        above = bool(self.metrics["auc"].low > CHANCE)
        if self.folds.refitted:
            return above
        labels, patients = self.folds.labels, self.folds.patients
        fewest = min(len(np.unique(patients[labels])), len(np.unique(patients[~labels])))
        return above and fewest >= FEWEST_PER_CLASS and self.rank_test_p < 0.05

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

    def untied(self, patients: Ints | None = None) -> "Validation":
        """The same figures, from scores that cannot be tied to a case, or to another outcome's scores.

        ``patients`` tells real patients from rows that the folds link only by their likeness.
        """
        linked = self.folds.patients.copy()
        alone = _telltale_cases(linked if patients is None else patients)
        linked[alone] = linked.max() + 1 + np.arange(alone.sum())
        folds, outcomes = in_score_order(replace(self.folds, patients=linked), self.outcomes)
        if not folds.refitted:  # the model would give a known scan its very score, and so its label
            return replace(self, folds=folds, outcomes=())
        unmarked = tuple(replace(outcome, unlike=np.zeros_like(outcome.unlike)) for outcome in outcomes)
        return replace(self, folds=folds, outcomes=unmarked)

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
    # One order of summing gives the same figures to the last digit, from a study or from its model's copy.
    ordered, in_order = in_score_order(folds, outcomes)
    scores = _scores(ordered, in_order, thresholds)
    unfixed = _scores(ordered, map(FoldOutcome.unfixed, in_order), thresholds)
    calibration = calibration or fit_calibration(unfixed, ordered.labels)
    estimates = estimate_metrics(ordered, scores, _probabilities(ordered, unfixed, calibration))
    metrics = {name: estimate.interval() for name, estimate in estimates.items()}
    rank_test_p = 0.0 if folds.refitted else rank_test_p_value(scores[0], ordered.labels)
    return Validation(folds, outcomes, thresholds, calibration, metrics, rank_test_p)


def in_score_order(folds: Folds, outcomes: tuple[FoldOutcome, ...]) -> tuple[Folds, tuple[FoldOutcome, ...]]:
    """The same results with the cases sorted by label and score, so that nothing shows their own order."""
    first_scores = by_round(folds, (outcome.solution_scores[:, 0] for outcome in outcomes))
    order = np.lexsort((*folds.assignment, *first_scores, folds.labels))
    _, first_place, patients = np.unique(folds.patients[order], return_index=True, return_inverse=True)
    ordered = replace(
        folds,
        assignment=folds.assignment[:, order],
        labels=folds.labels[order],
        patients=numbered(first_place)[patients],
    )
    new_places, in_order = np.argsort(order), []
    for (_, held_out), outcome in zip(folds, outcomes, strict=True):
        rows = np.argsort(new_places[held_out])
        in_order.append(FoldOutcome(outcome.pareto, outcome.solution_scores[rows], outcome.unlike[rows]))
    return ordered, tuple(in_order)


def by_round(folds: Folds, per_fold: Iterable[NDArray[Any]]) -> Floats:
    """Lay each fold's held-out values out as rounds by cases."""
    values = np.empty(folds.assignment.shape)
    for (round_, held_out), fold_values in zip(folds, per_fold, strict=True):
        values[round_, held_out] = fold_values
    return values


def _telltale_cases(patients: Ints) -> Bools:
    """The one patient with three tumours could be told by that. Without these cases, no number is rare."""
    telltale = np.zeros(len(patients), dtype=bool)
    for size in range(np.bincount(patients).max(), 1, -1):
        of_size = np.flatnonzero(np.bincount(patients[~telltale]) == size)
        if len(of_size) < FEWEST_PATIENTS:
            for patient in of_size:
                telltale[np.flatnonzero((patients == patient) & ~telltale)[-1]] = True
    return telltale


def _scores(folds: Folds, outcomes: Iterable[FoldOutcome], thresholds: tuple[float, float]) -> Floats:
    return by_round(folds, (outcome.scores(thresholds) for outcome in outcomes))


def _probabilities(folds: Folds, scores: Floats, calibration: Calibration) -> Floats:
    return cross_calibrated(folds, scores) if folds.refitted else calibration(scores)
