"""Performance measures from held-out scores, which are arrays of rounds by cases."""

import math
from collections.abc import Iterator

import numpy as np

from mcmo.base import Bools, Floats, Ints
from mcmo.learning import similarity
from mcmo.validation.folds import Folds
from mcmo.validation.intervals import Estimate

CUT = 0.5
"""A score above this screens positive."""

METRIC_NAMES = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "sim_sensitivity": "Sim-sensitivity",
    "sim_specificity": "Sim-specificity",
    "brier": "Brier score",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}


def estimate_metrics(folds: Folds, scores: Floats, probabilities: Floats) -> dict[str, Estimate]:
    mutant = np.broadcast_to(folds.labels, scores.shape)
    positive = scores > CUT
    correct = positive == mutant
    similar = similarity(scores, folds.labels)
    everyone = np.ones_like(positive)
    return {
        "auc": estimate_auc(folds, scores),
        "accuracy": estimate_share(folds, correct, everyone),
        "sensitivity": estimate_share(folds, correct, mutant),
        "specificity": estimate_share(folds, correct, ~mutant),
        "sim_sensitivity": estimate_share(folds, correct, similar * mutant),
        "sim_specificity": estimate_share(folds, correct, similar * ~mutant),
        "brier": estimate_share(folds, (probabilities - mutant) ** 2, everyone),
        "ppv": estimate_share(folds, correct, positive),
        "npv": estimate_share(folds, correct, ~positive),
    }


def estimate_share(folds: Folds, values: Floats | Bools, weights: Floats | Bools) -> Estimate:
    """The weighted mean of per-case values, each case averaged over the rounds first."""
    totals = np.bincount(folds.patients, (values * weights).mean(axis=0))
    masses = np.bincount(folds.patients, weights.mean(axis=0))
    counted = masses > 0
    count = int(counted.sum())
    if count < 2:
        return Estimate(math.nan, np.zeros_like(totals), count)
    mean = float(totals.sum() / masses.sum())
    scale = math.sqrt(variance_factor(folds) * count / (count - 1)) / masses.sum()
    both_classes = weights[:, folds.labels].any() and weights[:, ~folds.labels].any()
    size = min(count, _smaller_class(folds, np.ones_like(folds.labels))) if both_classes else count
    trials = count if values.dtype == weights.dtype == bool else None
    return Estimate(mean, scale * (totals - mean * masses), size, folds.independent, trials)


def estimate_auc(folds: Folds, scores: Floats) -> Estimate:
    """The mean of the within-fold AUCs. Scores of different models are never ranked against each other."""
    placements = np.zeros(len(folds.labels))
    for _, mutants, wild, fold_scores in rankable_folds(folds, scores):
        placements[mutants] += _share_below(fold_scores[wild], fold_scores[mutants])
        placements[wild] += 1 - _share_below(fold_scores[mutants], fold_scores[wild])
    return estimate_within_folds(folds, placements, mean_fold_auc(folds, scores))


def mean_fold_auc(folds: Folds, scores: Floats) -> float:
    weights, aucs = [], []
    for weight, mutants, wild, fold_scores in rankable_folds(folds, scores):
        weights.append(weight)
        aucs.append(_share_below(fold_scores[wild], fold_scores[mutants]).mean())
    return float(np.average(aucs, weights=weights)) if aucs else math.nan


def estimate_within_folds(folds: Folds, sums: Floats, mean: float) -> Estimate:
    """DeLong's variance, from each case's placement summed over the folds in which it was ranked."""
    rounds, leverage = np.zeros((2, len(folds.labels)))
    for weight, mutants, wild, _ in rankable_folds(folds, np.zeros(folds.assignment.shape)):
        for cases in (mutants, wild):
            rounds[cases] += 1
            leverage[cases] += weight / len(cases)
    ranked = rounds > 0
    deviations = np.zeros(len(folds.labels))
    size = _smaller_class(folds, ranked)
    for in_class in (folds.labels, ~folds.labels) if size > 1 else ():
        cases = np.flatnonzero(ranked & in_class)
        placements = sums[cases] / rounds[cases]
        count = len(np.unique(folds.patients[cases]))
        # In uneven folds a few cases can carry most of the mean, so they count as fewer (Kish's size).
        effective = leverage[cases].sum() ** 2 / (leverage[cases] ** 2).sum() if folds.uneven else len(cases)
        scale = variance_factor(folds) * count / (count - 1) / (effective * len(cases))
        deviations[cases] = math.sqrt(scale) * (placements - placements.mean())
    return Estimate(mean, np.bincount(folds.patients, deviations).astype(float), size, folds.independent)


def rankable_folds(folds: Folds, scores: Floats) -> Iterator[tuple[float, Ints, Ints, Floats]]:
    """For each fold with both classes: its weight, its mutants, its wild types and its round's scores."""
    for round_, cases in folds:
        mutants, wild = cases[folds.labels[cases]], cases[~folds.labels[cases]]
        if len(mutants) and len(wild):
            weight = len(mutants) * len(wild) / len(cases) if folds.uneven else 1.0
            yield weight, mutants, wild, scores[round_]


def variance_factor(folds: Folds) -> float:
    """Cases that also train the other folds' models add about as much error again as they do held out."""
    return 2.0 if folds.refitted else 1.0


def _share_below(reference: Floats, values: Floats) -> Floats:
    ordered = np.sort(reference)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / (2 * len(ordered))


def _smaller_class(folds: Folds, cases: Bools) -> int:
    return min(len(np.unique(folds.patients[cases & (folds.labels == label)])) for label in (True, False))


def can_validate(folds: Folds) -> bool:
    """Whether every training fold has two cases of each class, and the held-out ones give an AUC."""
    for _, held_out in folds:
        if np.bincount(folds.labels[folds.others(held_out)], minlength=2).min() < 2:
            return False
    return estimate_auc(folds, np.zeros(folds.assignment.shape)).size >= 2
