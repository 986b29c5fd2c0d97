"""The second stage: the support vector machine's two settings and the fusion weights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mcmo.base import Floats, Ints
from mcmo.learning.cutoffs import LEANS, lean_offsets
from mcmo.learning.fusion import FUSIONS, shift
from mcmo.learning.objectives import auc
from mcmo.learning.recipe import DEFAULT_THRESHOLDS, Recipe
from mcmo.learning.search.committee import Committee
from mcmo.learning.search.immune import STRATEGIES, search
from mcmo.learning.search.pareto import ParetoSet

SETTINGS, WEIGHTS = np.s_[:, :2], np.s_[:, 2:]


class Solutions(NamedTuple):
    settings: Ints
    weights: Floats
    pareto: ParetoSet


class FusionProblem:
    def __init__(self, committee: Committee, recipe: Recipe) -> None:
        self.committee, self.recipe, self.y = committee, recipe, committee.everyone.y

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        ranges = self.recipe.classifiers.svm_log2_cost, self.recipe.classifiers.svm_log2_gamma
        low, high = np.transpose(ranges)
        settings = rng.integers(low, high, size=(count, 2), endpoint=True)
        return np.column_stack([settings, rng.random((count, len(self.committee.masks)))])

    def repair(self, genes: Floats, rng: np.random.Generator) -> Floats:
        totals = genes[WEIGHTS].sum(axis=1, keepdims=True)
        # A clone that did not mutate keeps its last digits, so that it is known for a duplicate.
        genes[WEIGHTS] /= np.where(np.abs(totals - 1) > 1e-9, totals, 1)
        return genes

    def weights(self, genes: Floats) -> Floats:
        shrinkage = self.recipe.weight_shrinkage
        return (1 - shrinkage) * genes[WEIGHTS] + shrinkage / len(self.committee.masks)

    def scores(self, genes: Floats) -> Floats:
        votes = self.committee.held_out_votes(genes[SETTINGS].astype(np.int64))
        return FUSIONS[self.recipe.fusion](votes, self.weights(genes)[:, None])


def search_solutions(
    committee: Committee, recipe: Recipe, rng: np.random.Generator, tick: Callable[[], None]
) -> Solutions:
    """The Pareto front, followed by its default solution at each cut-off."""
    problem, strategy = FusionProblem(committee, recipe), STRATEGIES[recipe.optimizer]
    for population in search(problem, strategy, recipe, rng):
        front = population.front().genes
        tick()

    def describe(genes: Floats, offsets: Floats, leans: Floats) -> ParetoSet:
        scores = problem.scores(genes)
        objectives = strategy.objectives(shift(scores, offsets[:, None]), problem.y)
        return ParetoSet(*objectives, auc(scores, problem.y), offsets, leans, recipe.average_solutions)

    upright = np.zeros(len(front))
    default = _mean_solution(front[describe(front, upright, upright).choose(DEFAULT_THRESHOLDS)])
    genes = np.concatenate([front, default.repeat(len(LEANS), axis=0)])
    offsets = lean_offsets(problem.scores(default)[0], problem.y)
    pareto = describe(genes, np.append(upright, offsets), np.append(upright, LEANS))
    return Solutions(genes[SETTINGS].astype(np.int64), problem.weights(genes), pareto)


def _mean_solution(genes: Floats) -> Floats:
    """The mean weights, with the commonest settings."""
    settings, counts = np.unique(genes[SETTINGS], axis=0, return_counts=True)
    return np.concatenate([settings[counts.argmax()], genes[WEIGHTS].mean(axis=0)])[None]
