"""Descriptive tests of single variables. Nothing here feeds back into a model."""

import warnings

import numpy as np
import scipy  # it loads scipy.stats, which is slow, at first use

from mcmo.base import Bools, Floats, Ints, finite_or_nan

FALSE_DISCOVERY_RATE = 0.05


def welch_p_values(values: Floats, labels: Bools) -> Floats:
    """Each column's t-test between the classes, without its missing values; NaN where it has none."""
    finite = finite_or_nan(values)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # constant or empty columns
        summaries = [
            (np.nanmean(side, axis=0), np.nanstd(side, axis=0, ddof=1), np.isfinite(side).sum(axis=0))
            for side in (finite[labels], finite[~labels])
        ]
        test = scipy.stats.ttest_ind_from_stats(*summaries[0], *summaries[1], equal_var=False)
    return np.asarray(test.pvalue)


def kruskal_p_values(values: Floats, levels: Ints) -> Floats:
    """Each column's Kruskal-Wallis test across the levels; NaN where it has none."""
    finite = finite_or_nan(values)
    with warnings.catch_warnings(action="ignore"):  # constant or empty columns
        samples = (finite[levels == level] for level in np.unique(levels))
        return np.asarray(scipy.stats.kruskal(*samples, nan_policy="omit").pvalue)


def category_p_value(levels: Ints, labels: Bools) -> float:
    return counts_p_value(scipy.stats.contingency.crosstab(levels, labels).count)


def counts_p_value(counts: Ints) -> float:
    """For a table of levels by two groups: Fisher's exact test for two levels, else the chi-squared test."""
    if counts.ndim < 2 or min(counts.shape) < 2 or not counts.sum(axis=0).all():
        return np.nan
    test = scipy.stats.fisher_exact if counts.shape == (2, 2) else scipy.stats.chi2_contingency
    return float(test(counts).pvalue)


def means_p_value(first: tuple[float, float, int], second: tuple[float, float, int]) -> float:
    """Welch's t-test, from each group's mean, standard deviation and size."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # no spread in either
        return float(scipy.stats.ttest_ind_from_stats(*first, *second, equal_var=False).pvalue)


def adjusted(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's correction, over the tests that could be made."""
    q_values = np.full(len(p_values), np.nan)
    tested = np.isfinite(p_values)
    q_values[tested] = scipy.stats.false_discovery_control(p_values[tested])
    return q_values


def rank_test_p_value(scores: Floats, labels: Bools) -> float:
    """Mann and Whitney's test of an AUC against one half."""
    return float(scipy.stats.mannwhitneyu(scores[labels], scores[~labels]).pvalue)


def selection_stability(selected: Bools) -> float:
    """Nogueira's index over folds by features: 1 if every fold agrees, about 0 if they pick at random."""
    share = selected.mean()
    if len(selected) < 2 or share in (0, 1):
        return np.nan
    return float(1 - selected.var(axis=0, ddof=1).mean() / (share * (1 - share)))
