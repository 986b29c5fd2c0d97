"""Fitting an ensemble: screen and scale, select each classifier's features, then search for the fusion."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from mcmo.base import Bools, Floats, InputError, Ints, Progress, one_thread, run_jobs
from mcmo.learning.classifiers.registry import CLASSIFIERS
from mcmo.learning.ensemble import Ensemble
from mcmo.learning.lasso import fit_lasso
from mcmo.learning.recipe import Recipe
from mcmo.learning.search.committee import Committee
from mcmo.learning.search.masks import InnerValidation, TrainingSets, select_features
from mcmo.learning.search.weighting import search_solutions
from mcmo.learning.splits import inner_splits
from mcmo.learning.steps.scaling import Step, apply_steps
from mcmo.learning.steps.screening import fit_steps

INNER_FOLDS = 3
STAGE = "Fitting"


@dataclass(frozen=True)
class _FirstStage:
    steps: tuple[Step, ...]
    committee: Committee
    feature_usage: Floats


def fit_ensemble(
    X: Floats,
    y: Bools,
    recipe: Recipe,
    *,
    groups: ArrayLike | None = None,
    patients: Ints | None = None,
    seed: int = 0,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Ensemble:
    """Fit on raw features, which may be empty, infinite or constant. The seed alone fixes the result.

    Cases of one group share every inner fold. Cases of one patient count as one in what is stored.
    """
    patients = np.arange(len(y)) if patients is None else patients
    if y.all() or not y.any():
        raise InputError("The training cases hold only one class. Cases of both are needed.")
    if recipe.is_lasso:
        return fit_lasso(X, y, recipe, groups=groups, patients=patients, seed=seed)
    tick = _ticker(progress, (len(CLASSIFIERS) + 1) * (recipe.generations + 1))
    with one_thread():
        first = _first_stage(
            X, y, recipe, groups=groups, patients=patients, seed=seed, n_jobs=n_jobs, tick=tick
        )
        return _second_stage(first, recipe, seed, tick)


def fit_arms(
    X: Floats,
    y: Bools,
    recipe: Recipe,
    *,
    groups: ArrayLike | None = None,
    patients: Ints | None = None,
    seed: int = 0,
) -> dict[str, Ensemble]:
    """The fused models that the paper compares, on one feature selection.

    "mcmo" is `fit_ensemble`'s model, and "imia" and "weighted" swap its optimiser and its fusion.
    """
    patients = np.arange(len(y)) if patients is None else patients
    recipes = {
        "mcmo": recipe,
        "imia": replace(recipe, optimizer="imia"),
        "weighted": replace(recipe, fusion="weighted"),
    }
    with one_thread():
        first = _first_stage(
            X, y, recipe, groups=groups, patients=patients, seed=seed, n_jobs=1, tick=_no_tick
        )
        return {name: _second_stage(first, arm, seed, _no_tick) for name, arm in recipes.items()}


def _first_stage(
    X: Floats,
    y: Bools,
    recipe: Recipe,
    *,
    groups: ArrayLike | None,
    patients: Ints,
    seed: int,
    n_jobs: int,
    tick: Callable[[], None],
) -> _FirstStage:
    steps = fit_steps(X, y, recipe, patients)
    scaled = apply_steps(steps, X)
    training, folds = inner_splits(y, groups, INNER_FOLDS, _rng(seed, "folds"))
    inner = InnerValidation(TrainingSets(scaled, y, training, patients, recipe), folds)

    select = partial(_select, inner=inner, recipe=recipe, seed=seed)
    if n_jobs == 1:
        masks = [select(name, tick=tick) for name in CLASSIFIERS]
    else:
        masks = []
        for selected in run_jobs(select, list(CLASSIFIERS), n_jobs=n_jobs, stage=STAGE):
            masks.append(selected)
            for _ in range(recipe.generations + 1):
                tick()

    usage = np.zeros((len(masks), X.shape[1]))
    usage[:, steps[0].columns] = [selected.mean(axis=0) for selected in masks]
    everyone = TrainingSets(scaled, y, np.ones((1, len(y)), dtype=bool), patients, recipe)
    committee = Committee(inner, everyone, dict(zip(CLASSIFIERS, masks, strict=True)), recipe)
    return _FirstStage(steps, committee, usage)


def _second_stage(first: _FirstStage, recipe: Recipe, seed: int, tick: Callable[[], None]) -> Ensemble:
    solutions = search_solutions(first.committee, recipe, _rng(seed, "fusion"), tick)
    members, solution_members = first.committee.members(solutions.settings)
    return Ensemble(
        classifiers=tuple(first.committee.masks),
        steps=first.steps,
        cases=first.committee.everyone.pools.X,
        members=members,
        solution_members=solution_members,
        solution_weights=solutions.weights,
        pareto=solutions.pareto,
        fusion=recipe.fusion,
        thresholds=recipe.thresholds,
        feature_usage=first.feature_usage,
        pooled=recipe.pooled,
    )


def _no_tick() -> None:
    pass


def _select(
    name: str, *, inner: InnerValidation, recipe: Recipe, seed: int, tick: Callable[[], None] = _no_tick
) -> Bools:
    with one_thread():
        learner = inner.sets.learner(CLASSIFIERS[name])
        return select_features(learner, inner, recipe, _rng(seed, name), tick)


def _ticker(progress: Progress | None, total: int) -> Callable[[], None]:
    if progress is None:
        return _no_tick
    done = count(1)
    progress(STAGE, 0, total)
    return lambda: progress(STAGE, next(done), total)


def _rng(seed: int, purpose: str) -> np.random.Generator:
    """Each part of a fit draws from its own stream, so the order in which they run cannot matter."""
    return np.random.default_rng([seed, *purpose.encode()])
