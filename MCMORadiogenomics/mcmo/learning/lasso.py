"""The field's usual radiomics score: a lasso on z-scores, with the penalty of least held-out deviance."""

import numpy as np
from numpy.typing import ArrayLike

from mcmo.base import Bools, Floats, Ints
from mcmo.learning.calibration import sigmoid
from mcmo.learning.classifiers.linear import Linear
from mcmo.learning.cutoffs import LEANS, lean_offsets
from mcmo.learning.ensemble import Ensemble, Member
from mcmo.learning.fusion import shift
from mcmo.learning.lasso_path import lasso_path
from mcmo.learning.objectives import auc, equal_prior_weights, sensitivity_specificity
from mcmo.learning.recipe import Recipe
from mcmo.learning.search.pareto import ParetoSet
from mcmo.learning.splits import inner_splits
from mcmo.learning.steps.scaling import Impute, Select, ZScore, apply_steps
from mcmo.learning.steps.screening import fit_steps

FOLDS = 5
PENALTIES = 1 / np.geomspace(1.4, 30, 10)
"""Those that are tried, as shares of that at which the first feature enters."""
_PAST_THE_BEST = 3
"""The path ends after so many worse penalties, as the weakest are the slowest to fit."""


def fit_lasso(
    X: Floats, y: Bools, recipe: Recipe, *, groups: ArrayLike | None, patients: Ints, seed: int
) -> Ensemble:
    """An ensemble of one classifier, so that it is validated, stored and applied like any other."""
    select, impute, scaler = steps = fit_steps(X, y, recipe, patients)
    assert isinstance(scaler, ZScore)
    scaled = apply_steps(steps, X)
    coefficients, held_out = _best_on_path(scaled, y, groups, seed)

    kept = np.flatnonzero(coefficients[:-1])
    usage = np.zeros((1, X.shape[1]))
    usage[0, select.columns[kept]] = 1
    decider = Linear(coefficients[None, None, kept], coefficients[None, -1:])
    return Ensemble(
        classifiers=("lasso",),
        steps=(
            Select(select.columns[kept]),
            Impute(impute.medians[kept]),
            ZScore(scaler.means[kept], scaler.deviations[kept]),
        ),
        cases=np.empty((0, len(kept))),
        members=(Member(decider, slope=1.0, intercept=0.0, damped=False),),
        solution_members=np.zeros((1 + len(LEANS), 1), dtype=np.int64),
        solution_weights=np.ones((1 + len(LEANS), 1)),
        pareto=_cut_offs(sigmoid(held_out), y),
        fusion="weighted",
        thresholds=recipe.thresholds,
        feature_usage=usage,
        pooled=recipe.pooled,
    )


def _best_on_path(X: Floats, y: Bools, groups: ArrayLike | None, seed: int) -> tuple[Floats, Floats]:
    """At the best penalty: the coefficients with the intercept last, and each case's held-out log odds."""
    training_sets, judged_by = inner_splits(y, groups, FOLDS, np.random.default_rng(seed))
    weights = equal_prior_weights(y, np.vstack([training_sets, np.ones_like(y)]))
    shares, signs = weights / weights.sum(axis=1, keepdims=True), np.where(y, 1, -1)
    first_enters = max(np.abs((shares[-1] * signs / 2) @ X).max(), 1e-6)
    fits, deviances = [], []
    for coefficients in lasso_path(X, y, shares, first_enters * PENALTIES):
        held_out = (X * coefficients[judged_by, :-1]).sum(axis=1) + coefficients[judged_by, -1]
        fits.append((coefficients[-1], held_out))
        deviances.append(np.logaddexp(0, -signs * held_out) @ shares[-1])
        if len(deviances) - np.argmin(deviances) > _PAST_THE_BEST:
            break
    return fits[np.argmin(deviances)]


def _cut_offs(scores: Floats, y: Bools) -> ParetoSet:
    offsets = np.append(0, lean_offsets(scores, y))
    moved = shift(scores[None], offsets[:, None])
    sensitivity, specificity = sensitivity_specificity(moved, y)
    return ParetoSet(sensitivity, specificity, auc(moved, y), offsets, np.append(0, LEANS), averages=False)
