"""Everything that is learned from labelled cases. Each function sees training cases and nothing else."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mcmo.base import Bools, Floats, InputError, finite_or_nan
from mcmo.learning.agreement import icc, paired_readings
from mcmo.learning.cases import Cases, Columns
from mcmo.learning.combat import fit_combat
from mcmo.learning.ensemble import Ensemble
from mcmo.learning.fit import fit_arms, fit_ensemble
from mcmo.learning.logistic import fit_clinical
from mcmo.learning.novelty import fit_novelty
from mcmo.learning.plan import Plan
from mcmo.learning.predictor import Combination, Predictor, Preparation
from mcmo.learning.recipe import DEFAULT_THRESHOLDS
from mcmo.learning.splits import inner_splits
from mcmo.learning.weighting import lean_offsets

Scorer = Callable[[Floats, Columns], Floats]

_STACKING_FOLDS = 3
_FEWEST_REREAD = 5
_VOLUME_NAMES = ("geometry_volume", "original_shape_voxelvolume", "original_shape_meshvolume")


def fit_predictor(cases: Cases, plan: Plan) -> Predictor:
    return _complete(cases, plan, *_fit_image_model(cases, plan))


def fit_with_rivals(cases: Cases, plan: Plan) -> tuple[Predictor, dict[str, Scorer]]:
    """The predictor, and the models that the plan asks to compare it with."""
    rivals: dict[str, Scorer] = {}
    if plan.compare:
        from mcmo.learning.baselines import fit_baseline  # workers start sooner without scikit-learn

        preparation = _fit_preparation(cases, plan)
        values = preparation(cases.values, cases.columns)
        arms: dict[str, Any] = fit_arms(
            values, cases.labels, plan.recipe, groups=cases.together, seed=plan.seed
        )
        predictor = _complete(cases, plan, preparation, arms.pop("mcmo"))
        for name in ("lasso", "forest"):
            arms[name] = fit_baseline(name, values, cases.labels, cases.together, plan.seed)
        rivals = {name: partial(_score_prepared, preparation, arm) for name, arm in arms.items()}
        rivals |= _fit_volume_model(cases)
    else:
        predictor = fit_predictor(cases, plan)
    if plan.clinical:
        clinical = fit_clinical(_clinical_columns(cases, plan), cases.labels)
        rivals["clinical"] = lambda _, columns: clinical.score(columns)[:, 0]
        rivals["image"] = partial(_score_prepared, predictor.preparation, predictor.ensemble)
    return predictor, rivals


def _fit_image_model(cases: Cases, plan: Plan) -> tuple[Preparation, Ensemble]:
    preparation = _fit_preparation(cases, plan)
    values = preparation(cases.values, cases.columns)
    return preparation, fit_ensemble(values, cases.labels, plan.recipe, groups=cases.together, seed=plan.seed)


def _fit_preparation(cases: Cases, plan: Plan) -> Preparation:
    kept = _reproducible_features(cases, plan.min_icc)
    if plan.harmonize is None:
        return Preparation(kept, None, None)
    combat = fit_combat(cases.values[:, kept], cases.columns[plan.harmonize].tolist())
    return Preparation(kept, plan.harmonize, combat)


def _reproducible_features(cases: Cases, min_icc: float | None) -> Bools:
    if min_icc is None:
        return np.ones(len(cases.feature_names), dtype=bool)
    readings = np.empty(0) if cases.repeats is None else paired_readings(cases.values, cases.repeats)
    if len(readings) < _FEWEST_REREAD:
        raise InputError(
            f"--min-icc needs a second reading of at least {_FEWEST_REREAD} cases in every training fold, "
            f"and one has {len(readings)}. Add a second reader, or extract the cohort with --stability."
        )
    kept = icc(readings) >= min_icc
    if not kept.any():
        raise InputError(
            f"No feature has an ICC of {min_icc:g} or more in one training fold. Lower --min-icc."
        )
    return kept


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
        model = _fit_image_model(cases.take(np.flatnonzero(training)), plan)
        scores[judged_by == fold] = _score_prepared(*model, held_out.values, held_out.columns)
    return scores


def _fit_volume_model(cases: Cases) -> dict[str, Scorer]:
    names = [name.casefold() for name in cases.feature_names]
    feature = next((names.index(name) for name in _VOLUME_NAMES if name in names), None)
    if feature is None:
        return {}

    def size(values: Floats) -> Columns:
        # The cube root tames the largest tumours and, unlike a logarithm, takes a z-scored column.
        return {"size": np.cbrt(finite_or_nan(values[:, feature]))}

    model = fit_clinical(size(cases.values), cases.labels)
    return {"volume": lambda values, _: model.score(size(values))[:, 0]}


def _clinical_columns(cases: Cases, plan: Plan) -> Columns:
    return {name: cases.columns[name] for name in plan.clinical}


def _score_prepared(preparation: Preparation, model: Any, values: Floats, columns: Columns) -> Floats:
    return np.asarray(model.score(preparation(values, columns)))
