"""The field's usual radiomics score: a lasso on z-scores, with the penalty of least held-out deviance."""

import numpy as np
from numpy.typing import ArrayLike

from mcmo.base import Bools, Floats, Ints
from mcmo.learning.baselines import penalised_logistic
from mcmo.learning.calibration import sigmoid
from mcmo.learning.classifiers.linear import Linear
from mcmo.learning.cutoffs import LEANS, lean_offsets
from mcmo.learning.ensemble import Ensemble, Member
from mcmo.learning.fusion import shift
from mcmo.learning.objectives import auc, equal_prior_weights, sensitivity_specificity
from mcmo.learning.recipe import Recipe
from mcmo.learning.search.pareto import ParetoSet
from mcmo.learning.splits import inner_splits
from mcmo.learning.steps.scaling import Impute, Select, ZScore, apply_steps
from mcmo.learning.steps.screening import fit_steps

FOLDS = 5
COSTS = np.geomspace(1.4, 30, 10)
"""The inverse penalties that are tried, as multiples of that at which the first feature enters."""


def fit_lasso(
    X: Floats, y: Bools, recipe: Recipe, *, groups: ArrayLike | None, patients: Ints, seed: int
) -> Ensemble:
    """An ensemble of one classifier, so that it is validated, stored and applied like any other."""
    select, impute, scaler = steps = fit_steps(X, y, recipe, patients)
    assert isinstance(scaler, ZScore)
    scaled = apply_steps(steps, X)
    cost, held_out = _choose_cost(scaled, y, groups, seed)
    fitted = penalised_logistic(cost, lasso=True).fit(scaled, y)

    kept = np.flatnonzero(fitted.coef_[0])
    usage = np.zeros((1, X.shape[1]))
    usage[0, select.columns[kept]] = 1
    decider = Linear(fitted.coef_[None, :, kept], fitted.intercept_[None])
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


def _choose_cost(X: Floats, y: Bools, groups: ArrayLike | None, seed: int) -> tuple[float, Floats]:
    """The best cost, and each case's held-out log odds at it."""
    weights, signs = equal_prior_weights(y, np.ones_like(y)), np.where(y, 1, -1)
    steepest = np.abs((weights * signs / 2) @ X).max()
    costs = COSTS / max(steepest, 1e-6)
    training_sets, judged_by = inner_splits(y, groups, FOLDS, np.random.default_rng(seed))
    held_out, deviances = np.empty((len(costs), len(y))), []
    for step, cost in enumerate(costs):
        for fold, training in enumerate(training_sets):
            # The loss is a sum, so fewer cases need a higher cost for the same penalty on each.
            fitted = penalised_logistic(cost / training.mean(), lasso=True).fit(X[training], y[training])
            held_out[step, judged_by == fold] = fitted.decision_function(X[judged_by == fold])
        deviances.append(np.logaddexp(0, -signs * held_out[step]) @ weights)
        if step - np.argmin(deviances) == 3:  # the weakest penalties are the slowest to fit
            break
    best = np.argmin(deviances)
    return float(costs[best]), held_out[best]


def _cut_offs(scores: Floats, y: Bools) -> ParetoSet:
    offsets = np.append(0, lean_offsets(scores, y))
    moved = shift(scores[None], offsets[:, None])
    sensitivity, specificity = sensitivity_specificity(moved, y)
    return ParetoSet(sensitivity, specificity, auc(moved, y), offsets, np.append(0, LEANS), averages=False)
