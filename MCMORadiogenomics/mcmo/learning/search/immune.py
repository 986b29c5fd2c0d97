"""The multi-objective immune search. One loop serves feature selection and fusion, SMO and IMIA."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from mcmo.base import Bools, Floats, Ints
from mcmo.learning.objectives import auc, sensitivity_specificity, sim_sensitivity_specificity, similarity
from mcmo.learning.recipe import Optimizer, Recipe

MUTATION_THRESHOLD = 0.9
"""The paper's MP: a locus is redrawn when its random draw exceeds this."""


class Problem(Protocol):
    """A solution is a row of genes."""

    y: Bools

    def draw(self, count: int, rng: np.random.Generator) -> Floats: ...

    def repair(self, genes: Floats, rng: np.random.Generator) -> Floats: ...

    def scores(self, genes: Floats) -> Floats:
        """Each solution's held-out score of each case."""


class Population(NamedTuple):
    genes: Floats
    objectives: Floats
    merit: Floats

    def take(self, which: Ints | Bools) -> "Population":
        return Population(self.genes[which], self.objectives[which], self.merit[which])

    def front(self) -> "Population":
        return self.take(front_numbers(self.objectives) == 0)


@dataclass(frozen=True)
class Strategy:
    """What tells SMO from IMIA."""

    objectives: Callable[[Floats, Bools], tuple[Floats, Floats]]
    merit: Callable[[Floats, Bools], Floats]
    """Orders the solutions within a front."""
    affinity: Callable[[Population], Floats]
    """Shares out the clones."""

    def judge(self, problem: Problem, genes: Floats) -> Population:
        scores = problem.scores(genes)
        objectives = np.column_stack(self.objectives(scores, problem.y))
        return Population(genes, objectives, self.merit(scores, problem.y))


def search(
    problem: Problem, strategy: Strategy, recipe: Recipe, rng: np.random.Generator
) -> Iterator[Population]:
    """Yield the first population and each generation's, best solution first."""
    seen: set[bytes] = set()
    first = delete_duplicates(problem.repair(problem.draw(recipe.population, rng), rng), seen)
    population = survive(strategy.judge(problem, first), recipe.population)
    yield population
    for _ in range(recipe.generations):
        clones = clone(population.genes, strategy.affinity(population), recipe.clones)
        new = delete_duplicates(mutate(clones, problem, rng), seen)
        if len(new):
            together = map(np.concatenate, zip(population, strategy.judge(problem, new), strict=True))
            population = survive(Population(*together), recipe.population)
        yield population


def clone(genes: Floats, affinity: Floats, expected: int) -> Floats:
    """Equation 16: each solution's share of the clones, rounded up."""
    return genes.repeat(np.ceil(expected * affinity / affinity.sum()).astype(np.int64), axis=0)


def mutate(genes: Floats, problem: Problem, rng: np.random.Generator) -> Floats:
    redrawn = rng.random(genes.shape) > MUTATION_THRESHOLD
    return problem.repair(np.where(redrawn, problem.draw(len(genes), rng), genes), rng)


def delete_duplicates(genes: Floats, seen: set[bytes]) -> Floats:
    """The solutions that the search has not met, which are added to ``seen``. None is scored twice."""
    unseen = {key: index for index, key in enumerate(map(np.ndarray.tobytes, genes)) if key not in seen}
    seen.update(unseen)
    return genes[list(unseen.values())]


def survive(population: Population, size: int) -> Population:
    """Keep the best fronts, and cut the last by merit."""
    return population.take(np.lexsort((-population.merit, front_numbers(population.objectives)))[:size])


def front_numbers(objectives: Floats) -> Ints:
    """Non-dominated sorting for two objectives, both maximised. The Pareto front is number 0."""
    order = np.lexsort((-objectives[:, 1], -objectives[:, 0]))
    numbers = np.empty(len(order), dtype=np.int64)
    # In this order, a solution is dominated by a front exactly when it is by that front's latest member.
    latest: list[tuple[float, float]] = []
    for index, (first, second) in zip(order.tolist(), (-objectives[order]).tolist(), strict=True):
        numbers[index] = number = bisect_left(latest, (second, first))
        latest[number : number + 1] = [(second, first)]
    return numbers


def crowding_distance(population: Population) -> Floats:
    """Deb's distance to each solution's neighbours. The ends, infinite there, get twice the largest here."""
    distance, ends = np.zeros(len(population.merit)), []
    for values in population.objectives.T:
        order = np.argsort(values, kind="stable")
        distance[order[1:-1]] += (values[order[2:]] - values[order[:-2]]) / (np.ptp(values) or 1)
        ends += [order[0], order[-1]]
    distance[ends] = 0
    distance[ends] = 2 * distance.max() or 1
    return distance


def _total_similarity(scores: Floats, y: Bools) -> Floats:
    return similarity(scores, y).sum(axis=-1)


def _merit(population: Population) -> Floats:
    return population.merit


STRATEGIES: dict[Optimizer, Strategy] = {
    "smo": Strategy(sim_sensitivity_specificity, _total_similarity, _merit),
    "imia": Strategy(sensitivity_specificity, auc, crowding_distance),
}
