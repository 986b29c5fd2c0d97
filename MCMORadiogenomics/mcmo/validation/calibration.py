"""From a score to a probability."""

import warnings
from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored
from mcmo.learning import fit_sigmoid, sigmoid
from mcmo.validation.folds import Folds
from mcmo.validation.intervals import UNKNOWN, Interval


@dataclass(frozen=True)
class Calibration(Stored):
    slope: float
    intercept: float

    def __call__(self, scores: Floats) -> Floats:
        return sigmoid(self.slope * scores + self.intercept)


def fit_calibration(scores: Floats, labels: Bools) -> Calibration:
    """Logistic regression on held-out scores (rounds by cases), with a slope that cannot be negative.

    Platt's softened targets keep a small, perfectly separated cohort from promising certainty.
    """
    mutants, wild = labels.sum(), (~labels).sum()
    softened = np.where(labels, (mutants + 1) / (mutants + 2), 1 / (wild + 2))
    targets = np.broadcast_to(softened, scores.shape).ravel()
    (slope,), (intercept,) = fit_sigmoid(scores.reshape(1, -1), targets, np.ones(scores.size))
    if slope == 0 and mutants and wild:
        intercept = np.log(mutants / wild)  # the prevalence itself, not its softened value
    return Calibration(float(slope), float(intercept))


def cross_calibrated(folds: Folds, scores: Floats) -> Floats:
    """Each fold's probabilities, from a calibration that never saw that fold's cases."""
    probabilities = np.empty_like(scores)
    for round_, held_out in folds:
        others = folds.others(held_out)
        calibration = fit_calibration(scores[:, others], folds.labels[others])
        probabilities[round_, held_out] = calibration(scores[round_, held_out])
    return probabilities


def at_base_rate(scores: Floats, base_rate: float) -> Floats:
    """Scores under equal priors as probabilities, for a model that has no calibration of its own."""
    return scores * base_rate / (scores * base_rate + (1 - scores) * (1 - base_rate))


def calibration_line(labels: Bools, probabilities: Floats, patients: Ints) -> tuple[Interval, Interval]:
    """The calibration slope, ideally 1, and the intercept with that slope held at 1, ideally 0."""
    clipped = np.clip(probabilities, 1e-12, 1 - 1e-12)
    logits, ones = np.log(clipped / (1 - clipped)), np.ones((len(labels), 1))
    intercept = _last_coefficient(labels, ones, logits, patients)
    positive, negative = logits[labels], logits[~labels]
    # Where the classes do not overlap, or every case has one probability, no slope fits best.
    if positive.min() >= negative.max() - 1e-9 or negative.min() >= positive.max() - 1e-9:
        return UNKNOWN, intercept
    return _last_coefficient(labels, np.column_stack([ones, logits]), None, patients), intercept


def _last_coefficient(labels: Bools, design: Floats, offset: Floats | None, patients: Ints) -> Interval:
    from statsmodels.genmod.api import GLM, families  # slow to import

    repeats = len(np.unique(patients)) < len(patients)
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": patients}} if repeats else {}
    with warnings.catch_warnings(action="ignore"):  # probabilities near 0 or 1
        fitted = GLM(labels.astype(float), design, family=families.Binomial(), offset=offset).fit(**errors)
    return Interval(float(fitted.params[-1]), *map(float, fitted.conf_int()[-1]))
