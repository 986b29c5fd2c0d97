"""From a score to a probability."""

from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, Stored
from mcmo.learning import fit_sigmoid, sigmoid
from mcmo.validation.folds import Folds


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
