"""The first stage: each classifier's own features, by IMIA over one bit per feature."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from mcmo.base import Bools, Floats, Ints
from mcmo.learning.classifiers.batch import Decider, Learner
from mcmo.learning.pooling import Pools, cases_of_enough_patients, pool_cases
from mcmo.learning.recipe import Recipe
from mcmo.learning.search.immune import STRATEGIES, search

AnyLearner = TypeVar("AnyLearner", bound=Learner)

BEST_CHANCE, HALVING_RANK = 0.8, 25
"""How often a favoured mask holds the best screened feature, and the rank at which that chance has halved."""


class TrainingSets:
    """The scaled cases, and the sets of them (sets x cases) on which classifiers are fitted."""

    def __init__(self, X: Floats, y: Bools, training: Bools, patients: Ints, recipe: Recipe) -> None:
        self.X, self.y, self.training, self.settings = X, y, training, recipe.classifiers
        self.pools = Pools(X, y, training.astype(np.int64))
        if recipe.pooled:
            self.pools = pool_cases(X, y, training, patients, _chances(X.shape[1], recipe))
            leaf = max(self.settings.tree_leaf, cases_of_enough_patients(patients))
            self.settings = replace(self.settings, tree_leaf=leaf)

    def learner(self, kind: type[AnyLearner]) -> AnyLearner:
        if kind.compares_cases:
            return kind(self.pools.X, self.pools.y, self.pools.sizes, self.settings)
        return kind(self.X, self.y, self.training, self.settings)


@dataclass(frozen=True)
class InnerValidation:
    """The one split of the training cases that judges every solution."""

    sets: TrainingSets
    folds: Ints

    def held_out(self, decider: Decider) -> Floats:
        """Each case's decision from the training set that left it out: masks x cases."""
        return decider.decide(self.sets.X, self.sets.pools.X)[self.folds, :, np.arange(len(self.folds))].T


class FeatureProblem:
    def __init__(self, learner: Learner, inner: InnerValidation, recipe: Recipe) -> None:
        self.learner, self.inner, self.y = learner, inner, inner.sets.y
        self.chances = _chances(inner.sets.X.shape[1], recipe)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        return (rng.random((count, self.inner.sets.X.shape[1])) < self.chances).astype(float)

    def repair(self, genes: Floats, rng: np.random.Generator) -> Floats:
        empty = np.flatnonzero(~genes.any(axis=1))
        genes[empty, rng.integers(genes.shape[1], size=len(empty))] = 1
        return genes

    def scores(self, genes: Floats) -> Floats:
        # IMIA reads only the scores' order and their side of one half.
        return 0.5 + self.inner.held_out(self.learner.fit(genes > 0))


def _chances(features: int, recipe: Recipe) -> Floats | float:
    """How often a random mask holds each of the screened features."""
    return BEST_CHANCE / (1 + np.arange(features) / HALVING_RANK) if recipe.favour_screened else 0.5


def select_features(
    learner: Learner,
    inner: InnerValidation,
    recipe: Recipe,
    rng: np.random.Generator,
    tick: Callable[[], None],
) -> Bools:
    """The last population of masks, or the one mask of its Pareto front with the highest AUC."""
    for population in search(FeatureProblem(learner, inner, recipe), STRATEGIES["imia"], recipe, rng):
        masks = population.genes > 0
        tick()
    return masks if recipe.average_masks else masks[:1]
