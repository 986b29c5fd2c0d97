"""Whether a column predicts the label, and whether a model still does among cases that share its value."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy  # it loads scipy.stats, which is slow, at first use
from numpy.typing import NDArray

from mcmo.base import Bools, Floats, Ints, Stored, numbered
from mcmo.validation.associations import rank_test_p_value
from mcmo.validation.folds import Folds
from mcmo.validation.intervals import Estimate, Interval
from mcmo.validation.metrics import estimate_auc, variance_factor
from mcmo.validation.result import CHANCE, Validation

_CASES_PER_BAND = 12
_FEWEST_BANDS, _MOST_BANDS = 4, 20
_FEWEST_IN_A_LEVEL = 3


@dataclass(frozen=True)
class ColumnCheck(Stored):
    alone: Interval
    """The cross-validated AUC of the column alone."""
    within: Interval
    """The model's AUC when cases are only ranked against others with a like value."""
    p_value: float = math.nan
    """Of the column's link with the label."""
    known_to_predict: bool = False
    """For a test set, which may be too small to show again what the training cases showed."""

    @property
    def predicts_label(self) -> bool:
        return bool(self.known_to_predict or self.p_value < 0.05 or self.alone.low > CHANCE)

    @property
    def explains_model(self) -> bool:
        return self.predicts_label and not self.within.low > CHANCE


def strata_of(values: NDArray[Any]) -> Ints:
    """Groups of like cases: a category's levels with the rare ones together, or a number's bands."""
    bands = int(np.clip(len(values) // _CASES_PER_BAND, _FEWEST_BANDS, _MOST_BANDS))
    levels = numbered(values)
    sizes = np.bincount(levels)
    if values.dtype.kind == "f" and len(sizes) > bands:
        middles = (np.cumsum(sizes) - sizes / 2) / len(values)
        return numbered(np.where(np.isnan(values), -1, (middles * bands).astype(int)[levels]))
    return numbered(np.where(sizes[levels] < _FEWEST_IN_A_LEVEL, -1, levels))


def check_column(values: NDArray[Any], validation: Validation, folds: Folds) -> ColumnCheck:
    """Check one column, or several (cases by columns) that act together.

    ``folds`` are ordinary ones, since folds that leave a whole site out could never show what it predicts.
    """
    labels = folds.labels
    if values.ndim == 1:
        strata = strata_of(values)
        alone = estimate_auc(folds, _held_out_odds(strata[:, None], folds))
        p_value = _link_p_value(values, strata, labels)
    else:
        strata = strata_of(_log_odds(values, labels, np.arange(len(labels))))
        alone = estimate_auc(folds, _held_out_odds(values, folds))
        # A doubt should be easier to raise than a claim.
        error = max(math.sqrt(_without_overlap(alone, folds).variance), 1e-12)
        p_value = min(2 * float(scipy.stats.norm.sf((alone.mean - CHANCE) / error)), 1.0)
    within = estimate_auc(validation.folds.within(strata), validation.scores)
    # The claim itself allows for the overlap. To allow for it again would void one true finding in five.
    return ColumnCheck(alone.interval(), _without_overlap(within, validation.folds).interval(), p_value)


def _without_overlap(auc: Estimate, folds: Folds) -> Estimate:
    """With DeLong's plain variance, and no allowance for the overlap of training sets."""
    return replace(auc, deviations=auc.deviations / math.sqrt(variance_factor(folds)))


def _held_out_odds(levels: Ints, folds: Folds) -> Floats:
    odds = np.empty(folds.assignment.shape)
    for round_, held_out in folds:
        odds[round_, held_out] = _log_odds(levels, folds.labels, folds.others(held_out))[held_out]
    return odds


def _log_odds(levels: Ints, labels: Bools, training: Ints) -> Floats:
    """For every case, the evidence of its levels among the training cases, summed over the columns."""
    width = int(levels.max()) + 1
    cells = levels + width * np.arange(levels.shape[1])
    size, rate = width * levels.shape[1], np.clip(labels[training].mean(), 0.01, 0.99)
    # One imagined case at the overall rate stands in for a level that training lacks.
    positives = np.bincount(cells[training[labels[training]]].ravel(), minlength=size) + rate
    negatives = np.bincount(cells[training[~labels[training]]].ravel(), minlength=size) + 1 - rate
    return np.asarray(np.log(positives / negatives * (1 - rate) / rate)[cells].sum(axis=1))


def _link_p_value(values: NDArray[Any], strata: Ints, labels: Bools) -> float:
    """The chi-squared test across the strata or, for a number, the rank test if that shows more."""
    counts = scipy.stats.contingency.crosstab(strata, labels).count
    p_value = float(scipy.stats.chi2_contingency(counts, correction=False).pvalue)
    if values.dtype.kind != "f":
        return p_value
    known = np.isfinite(values)
    if len(np.unique(values[known])) < 3 or len(np.unique(labels[known])) < 2:
        return p_value
    return min(2 * min(p_value, rank_test_p_value(values[known], labels[known])), 1.0)
