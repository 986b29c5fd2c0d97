"""Moving the cut-off, by adding an offset to the scores' log odds."""

import numpy as np

from mcmo.base import Bools, Floats
from mcmo.learning.fusion import log_odds
from mcmo.learning.objectives import equal_prior_weights
from mcmo.learning.recipe import Recipe

LEANS = np.array([tenths / 10 for tenths in range(-9, 10) if tenths])
"""The cut-offs on offer, as the sensitivity less the specificity that each aims at."""
_PAST_TIES = 1e-6


def lean_offsets(scores: Floats, y: Bools) -> Floats:
    """Under equal priors, calling a share s positive puts sensitivity 2s - 1 above specificity."""
    order, weights = np.argsort(scores), equal_prior_weights(y, np.ones_like(y))
    shares_below = (np.cumsum(weights[order]) - weights[order] / 2) / len(y)
    cuts = np.interp((1 - np.append(0, LEANS)) / 2, shares_below, log_odds(scores[order]))
    # Measuring from the middle cut-off keeps each lean on its own side of the default rule, even among ties.
    return cuts[0] - cuts[1:] + _PAST_TIES * LEANS


def fixed_offset(held_out: Floats, y: Bools, recipe: Recipe) -> float:
    """The offset that gives the recipe's fixed sensitivity or specificity, from scores of unseen cases.

    A new case falls below the k-th of m with chance k / (m + 1), which is Weibull's quantile.
    """
    if recipe.fix_sensitivity is not None:
        cut = np.quantile(log_odds(held_out[y]), 1 - recipe.fix_sensitivity, method="weibull")
        return _PAST_TIES - float(cut)
    if recipe.fix_specificity is not None:
        cut = np.quantile(log_odds(held_out[~y]), recipe.fix_specificity, method="weibull")
        return -_PAST_TIES - float(cut)
    return 0.0
