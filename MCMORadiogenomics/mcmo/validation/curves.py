"""The numbers behind the ROC curve, the calibration plot, the decision curve and the confusion matrix."""

import math
from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, Stored
from mcmo.validation.folds import Folds
from mcmo.validation.intervals import Interval, proportion_interval, wilson_interval
from mcmo.validation.metrics import CUT, estimate_within_folds, rankable_folds, variance_factor


@dataclass(frozen=True)
class Roc:
    false_positive_rate: Floats
    sensitivity: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class DecisionCurve:
    risks: Floats
    """The probability at which one would act."""
    model: Floats
    everyone: Floats


@dataclass(frozen=True)
class Confusion(Stored):
    """Cases in each cell: the mean over the rounds, to the nearest whole case."""

    true_positive: int
    false_negative: int
    false_positive: int
    true_negative: int


def roc_curve(folds: Folds, scores: Floats, points: int = 101) -> Roc:
    """The folds' curves averaged at fixed false-positive rates, with a pointwise 95% band."""
    rates = np.linspace(0, 1, points)
    detected = np.zeros((len(folds.labels), points))
    curves, weights = [], []
    wild_ranked: set[int] = set()
    for weight, mutants, wild, fold_scores in rankable_folds(folds, scores):
        found = _detected_at(rates, fold_scores[mutants], fold_scores[wild])
        detected[mutants] += found
        curves.append(found.mean(axis=0))
        weights.append(weight)
        wild_ranked.update(folds.patients[wild])
    sensitivity = np.average(curves, axis=0, weights=weights)

    # The wild types set the cut, and its error moves sensitivity along the curve's slope.
    before, after = np.clip(rates - 0.1, 0, 1), np.clip(rates + 0.1, 0, 1)
    slopes = (np.interp(after, rates, sensitivity) - np.interp(before, rates, sensitivity)) / (after - before)
    cut_variances = variance_factor(folds) * slopes**2 * rates * (1 - rates) / len(wild_ranked)
    band = []
    for sums, mean, cut_variance in zip(detected.T, sensitivity, cut_variances, strict=True):
        estimate = estimate_within_folds(folds, sums, float(mean))
        band.append(wilson_interval(estimate.mean, estimate.variance + cut_variance, estimate.size))
    return Roc(rates, sensitivity, np.array([b.low for b in band]), np.array([b.high for b in band]))


def calibration_bins(labels: Bools, probabilities: Floats) -> list[tuple[float, Interval]]:
    """For equal bins of rising probability, the mean probability and the share that was mutant."""
    per_case = probabilities.mean(axis=0)
    order = np.argsort(per_case, kind="stable")
    bins = np.array_split(order, int(np.clip(math.isqrt(len(labels)) // 2, 2, 10)))
    return [
        (float(per_case[cases].mean()), proportion_interval(float(labels[cases].mean()), len(cases)))
        for cases in bins
    ]


def decision_curve(labels: Bools, probabilities: Floats) -> DecisionCurve:
    """Net benefit (Vickers and Elkin) of acting on the model, and of acting on everyone."""
    risks = np.linspace(0.01, 0.9, 90)
    gains = np.where(labels, 1.0, -(risks / (1 - risks))[:, None])
    acted = (probabilities >= risks[:, None, None]).mean(axis=1)
    return DecisionCurve(risks, (gains * acted).mean(axis=1), gains.mean(axis=1))


def confusion(labels: Bools, scores: Floats) -> Confusion:
    found = round((scores[:, labels] > CUT).sum() / len(scores))
    mistaken = round((scores[:, ~labels] > CUT).sum() / len(scores))
    return Confusion(found, int(labels.sum()) - found, mistaken, int((~labels).sum()) - mistaken)


def _detected_at(rates: Floats, mutant_scores: Floats, wild_scores: Floats) -> Floats:
    """Mutants by rates. A mutant tied with wild types is found gradually, along the curve's diagonal."""
    ordered = np.sort(wild_scores)
    first = 1 - ordered.searchsorted(mutant_scores, "right")[:, None] / len(ordered)
    last = 1 - ordered.searchsorted(mutant_scores, "left")[:, None] / len(ordered)
    ramp = np.clip((rates - first) / np.maximum(last - first, 1e-12), 0, 1)
    return np.where(rates >= last - 1e-9, 1.0, ramp)
