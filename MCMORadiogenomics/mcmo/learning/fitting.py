"""Everything that is learned from labelled cases. Each function sees training cases and nothing else."""

import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mcmo.base import Floats, Ints, finite_or_nan
from mcmo.learning.cases import Cases, Columns
from mcmo.learning.clinical import fit_clinical
from mcmo.learning.cutoffs import fixed_offset, lean_offsets
from mcmo.learning.ensemble import Ensemble
from mcmo.learning.novelty import fit_novelty
from mcmo.learning.plan import Plan
from mcmo.learning.predictor import Combination, Predictor
from mcmo.learning.recipe import DEFAULT_THRESHOLDS, PRESETS
from mcmo.learning.search.stages import fit_arms, fit_ensemble
from mcmo.learning.size import fit_size_model, size_feature
from mcmo.learning.splits import out_of_fold_scores
from mcmo.learning.steps.preparation import Preparation, fit_preparation

Scorer = Callable[[Floats, Columns], Floats]


def fit_predictor(cases: Cases, plan: Plan) -> Predictor:
    return _complete(cases, plan, *_fit_image_model(cases, plan))


def fit_with_rivals(cases: Cases, plan: Plan) -> tuple[Predictor, dict[str, Scorer]]:
    """The predictor, and the models that the plan asks to compare it with."""
    predictor, rivals = _fit_compared(cases, plan) if plan.compare else (fit_predictor(cases, plan), {})
    if plan.clinical:
        clinical = fit_clinical(_clinical_columns(cases, plan), cases.labels)
        rivals["clinical"] = lambda _, columns: clinical.score(columns)[:, 0]
        rivals["image"] = _after(predictor.preparation, predictor.ensemble.with_fixed_offset(0.0).score)
    return predictor, rivals


def _fit_compared(cases: Cases, plan: Plan) -> tuple[Predictor, dict[str, Scorer]]:
    from mcmo.learning.baselines import fit_baseline  # workers start sooner without scikit-learn

    preparation = fit_preparation(cases, plan)
    values = preparation(cases.values, cases.columns)
    if plan.recipe.is_lasso:
        own = fit_ensemble(values, cases.labels, plan.recipe, groups=cases.together, seed=plan.seed)
        fused = fit_ensemble(values, cases.labels, PRESETS["robust"], groups=cases.together, seed=plan.seed)
        scores = {"mcmo": fused.score}
    else:
        arms = fit_arms(values, cases.labels, plan.recipe, groups=cases.together, seed=plan.seed)
        own = arms["mcmo"]
        scores = {"imia": arms["imia"].score, "weighted": arms["weighted"].score, **own.single_scorers()}
        scores["lasso"] = fit_baseline("lasso", values, cases.labels, cases.together, plan.seed).score
    scores["forest"] = fit_baseline("forest", values, cases.labels, cases.together, plan.seed).score
    rivals = {name: _after(preparation, score) for name, score in scores.items()}
    feature = size_feature(cases.feature_names)
    if feature is not None:
        size = fit_size_model(cases.values[:, feature], cases.labels)
        rivals["volume"] = lambda values, _: size.score(values[:, feature])
    return _complete(cases, plan, preparation, own), rivals


def _fit_image_model(cases: Cases, plan: Plan) -> tuple[Preparation, Ensemble]:
    preparation = fit_preparation(cases, plan)
    values = preparation(cases.values, cases.columns)
    return preparation, fit_ensemble(values, cases.labels, plan.recipe, groups=cases.together, seed=plan.seed)


def _complete(cases: Cases, plan: Plan, preparation: Preparation, ensemble: Ensemble) -> Predictor:
    combination = None
    if plan.clinical or plan.recipe.is_fixed:
        scores = _out_of_fold_image_scores(cases, plan)
        if plan.clinical:
            combination, scores = _fit_combination(cases, plan, ensemble, scores)
        if scores is not None:
            ensemble = ensemble.with_fixed_offset(fixed_offset(scores, cases.labels, plan.recipe))
    importance = preparation.on_all_features(ensemble.feature_usage).sum(axis=0)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a feature with no value
        medians = np.nanmedian(finite_or_nan(cases.values), axis=0)
    novelty = fit_novelty(cases.values, cases.feature_names, importance)
    return Predictor(preparation, ensemble, combination, novelty, medians)


def _fit_combination(
    cases: Cases, plan: Plan, ensemble: Ensemble, image_scores: Floats | None
) -> tuple[Combination, Floats]:
    """The combination, and its score of each case."""
    model = fit_clinical(_clinical_columns(cases, plan), cases.labels, image_scores)
    scores = model.score(cases.columns, 0.0 if image_scores is None else image_scores[:, None])[:, 0]
    offsets = np.zeros_like(ensemble.pareto.offsets)
    offsets[ensemble.pareto.leans != 0] = lean_offsets(scores, cases.labels)
    return Combination(model, offsets), scores


def _out_of_fold_image_scores(cases: Cases, plan: Plan) -> Floats | None:
    """A model's scores for its own training cases are too good to weigh it by, or to set its cut-off."""
    balanced = replace(plan, recipe=replace(plan.recipe, thresholds=DEFAULT_THRESHOLDS))

    def score_unseen(training: Ints, held_out: Ints) -> Floats:
        preparation, ensemble = _fit_image_model(cases.take(training), balanced)
        unseen = cases.take(held_out)
        return ensemble.score(preparation(unseen.values, unseen.columns))

    return out_of_fold_scores(score_unseen, cases.labels, cases.together, plan.seed)


def _clinical_columns(cases: Cases, plan: Plan) -> Columns:
    return {name: cases.columns[name] for name in plan.clinical}


def _after(preparation: Preparation, score: Callable[[Floats], Floats]) -> Scorer:
    return lambda values, columns: score(preparation(values, columns))
