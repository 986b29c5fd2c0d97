"""The second stage: the support vector machine's two settings and the six fusion weights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mcmo.base.arrays import Floats, Ints
from mcmo.learning.committee import Committee
from mcmo.learning.fusion import FUSIONS, shift
from mcmo.learning.immune import STRATEGIES, search
from mcmo.learning.objectives import auc, equal_prior_weights
from mcmo.learning.pareto import ParetoSet
from mcmo.learning.recipe import Recipe

SETTINGS, WEIGHTS = np.s_[:, :2], np.s_[:, 2:]
SHARES_CALLED_MUTANT = np.array([0.02, *np.arange(1, 20) / 20, 0.98])
"""The cut-offs on offer, as the share of cases above them under equal priors."""


class Solutions(NamedTuple):
    settings: Ints
    weights: Floats
    pareto: ParetoSet


class FusionProblem:
    def __init__(self, committee: Committee, recipe: Recipe) -> None:
        self.committee, self.recipe, self.y = committee, recipe, committee.inner.y

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        low, high = np.transpose(
            [self.recipe.classifiers.svm_log2_cost, self.recipe.classifiers.svm_log2_gamma]
        )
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
    """The Pareto front, followed by its best or mean solution at each cut-off."""
    problem, strategy = FusionProblem(committee, recipe), STRATEGIES[recipe.optimizer]
    for population in search(problem, strategy, recipe, rng):
        front = population.front().genes
        tick()

    anchor = (
        _mean_solution(front)
        if recipe.average_solutions
        else front[[auc(problem.scores(front), problem.y).argmax()]]
    )
    ladder = _offsets(problem.scores(anchor)[0], equal_prior_weights(problem.y, np.ones_like(problem.y)))
    genes = np.concatenate([front, anchor.repeat(len(ladder), axis=0)])
    offsets = np.concatenate([np.zeros(len(front)), ladder])
    scores = problem.scores(genes)
    sensitivity, specificity = strategy.objectives(shift(scores, offsets[:, None]), problem.y)
    pareto = ParetoSet(sensitivity, specificity, auc(scores, problem.y), offsets, recipe.average_solutions)
    return Solutions(genes[SETTINGS].astype(np.int64), problem.weights(genes), pareto)


def _mean_solution(front: Floats) -> Floats:
    """The mean weights, with the commonest settings."""
    settings, counts = np.unique(front[SETTINGS], axis=0, return_counts=True)
    return np.concatenate([settings[counts.argmax()], front[WEIGHTS].mean(axis=0)])[None]


def _offsets(scores: Floats, weights: Floats) -> Floats:
    cuts = np.quantile(scores, 1 - SHARES_CALLED_MUTANT, weights=weights, method="inverted_cdf")
    cuts = cuts.clip(1e-9, 1 - 1e-9)
    # Cases tied at a cut-off fall on the side that it leans to.
    return np.log((1 - cuts) / cuts) + np.where(SHARES_CALLED_MUTANT > 0.5, 1e-6, -1e-6)
