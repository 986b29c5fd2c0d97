"""Everything that is learned from labelled cases. Each function sees training cases and nothing else."""

import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mcmo.base import Floats, finite_or_nan
from mcmo.learning.cases import Cases, Columns
from mcmo.learning.clinical import fit_clinical
from mcmo.learning.ensemble import Ensemble
from mcmo.learning.novelty import fit_novelty
from mcmo.learning.plan import Plan
from mcmo.learning.predictor import Combination, Predictor
from mcmo.learning.recipe import DEFAULT_THRESHOLDS
from mcmo.learning.search.stages import fit_arms, fit_ensemble
from mcmo.learning.search.weighting import lean_offsets
from mcmo.learning.size import fit_size_model, size_feature
from mcmo.learning.splits import inner_splits
from mcmo.learning.steps.preparation import Preparation, fit_preparation

Scorer = Callable[[Floats, Columns], Floats]

_STACKING_FOLDS = 3


def fit_predictor(cases: Cases, plan: Plan) -> Predictor:
    return _complete(cases, plan, *_fit_image_model(cases, plan))


def fit_with_rivals(cases: Cases, plan: Plan) -> tuple[Predictor, dict[str, Scorer]]:
    """The predictor, and the models that the plan asks to compare it with."""
    predictor, rivals = _fit_compared(cases, plan) if plan.compare else (fit_predictor(cases, plan), {})
    if plan.clinical:
        clinical = fit_clinical(_clinical_columns(cases, plan), cases.labels)
        rivals["clinical"] = lambda _, columns: clinical.score(columns)[:, 0]
        rivals["image"] = _after(predictor.preparation, predictor.ensemble.score)
    return predictor, rivals


def _fit_compared(cases: Cases, plan: Plan) -> tuple[Predictor, dict[str, Scorer]]:
    from mcmo.learning.baselines import fit_baseline  # workers start sooner without scikit-learn

    preparation = fit_preparation(cases, plan)
    values = preparation(cases.values, cases.columns)
    arms = fit_arms(values, cases.labels, plan.recipe, groups=cases.together, seed=plan.seed)
    scores = {"imia": arms["imia"].score, "weighted": arms["weighted"].score, **arms["mcmo"].single_scorers()}
    for name in ("lasso", "forest"):
        scores[name] = fit_baseline(name, values, cases.labels, cases.together, plan.seed).score
    rivals = {name: _after(preparation, score) for name, score in scores.items()}
    feature = size_feature(cases.feature_names)
    if feature is not None:
        size = fit_size_model(cases.values[:, feature], cases.labels)
        rivals["volume"] = lambda values, _: size.score(values[:, feature])
    return _complete(cases, plan, preparation, arms["mcmo"]), rivals


def _fit_image_model(cases: Cases, plan: Plan) -> tuple[Preparation, Ensemble]:
    preparation = fit_preparation(cases, plan)
    values = preparation(cases.values, cases.columns)
    return preparation, fit_ensemble(values, cases.labels, plan.recipe, groups=cases.together, seed=plan.seed)


def _complete(cases: Cases, plan: Plan, preparation: Preparation, ensemble: Ensemble) -> Predictor:
    combination = _fit_combination(cases, plan, ensemble) if plan.clinical else None
    importance = preparation.on_all_features(ensemble.feature_usage).sum(axis=0)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a feature with no value
        medians = np.nanmedian(finite_or_nan(cases.values), axis=0)
    novelty = fit_novelty(cases.values, cases.feature_names, importance)
    return Predictor(preparation, ensemble, combination, novelty, medians)


def _fit_combination(cases: Cases, plan: Plan, ensemble: Ensemble) -> Combination:
    balanced = replace(plan, recipe=replace(plan.recipe, thresholds=DEFAULT_THRESHOLDS))
    image_scores = _out_of_fold_image_scores(cases, balanced)
    model = fit_clinical(_clinical_columns(cases, plan), cases.labels, image_scores)
    scores = model.score(cases.columns, 0.0 if image_scores is None else image_scores[:, None])[:, 0]
    offsets = np.zeros_like(ensemble.pareto.offsets)
    offsets[ensemble.pareto.leans != 0] = lean_offsets(scores, cases.labels)
    return Combination(model, offsets)


def _out_of_fold_image_scores(cases: Cases, plan: Plan) -> Floats | None:
    """A model's scores for its own training cases are too good, and would win the combination unfairly."""
    rng = np.random.default_rng(plan.seed)
    training_sets, judged_by = inner_splits(cases.labels, cases.together, _STACKING_FOLDS, rng)
    if len(training_sets) < 2:
        return None
    scores = np.empty(len(cases.labels))
    for fold, training in enumerate(training_sets):
        held_out = cases.take(np.flatnonzero(judged_by == fold))
        preparation, ensemble = _fit_image_model(cases.take(np.flatnonzero(training)), plan)
        scores[judged_by == fold] = ensemble.score(preparation(held_out.values, held_out.columns))
    return scores


def _clinical_columns(cases: Cases, plan: Plan) -> Columns:
    return {name: cases.columns[name] for name in plan.clinical}


def _after(preparation: Preparation, score: Callable[[Floats], Floats]) -> Scorer:
    return lambda values, columns: score(preparation(values, columns))
