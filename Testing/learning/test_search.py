import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcmo.learning.recipe import make_recipe
from mcmo.learning.search import immune
from mcmo.learning.search.pareto import ParetoSet


class Bits:
    """Each bit calls one case mutant, so the best solution spells out the labels."""

    y = np.arange(24) % 3 == 0

    def __init__(self):
        self.scored = []

    def draw(self, count, rng):
        return rng.integers(2, size=(count, 24)).astype(float)

    def repair(self, genes, rng):
        return genes

    def scores(self, genes):
        self.scored += [row.tobytes() for row in genes]
        return 0.2 + 0.6 * genes


def population(objectives, merit=None):
    count = len(objectives)
    return immune.Population(np.arange(count)[:, None], np.array(objectives), np.array(merit or [0] * count))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=30))
def test_fronts_are_those_found_by_peeling_off_undominated_points(points):
    points = np.array(points, dtype=float)
    dominates = (points[:, None] >= points).all(axis=2) & (points[:, None] > points).any(axis=2)
    expected, left = np.zeros(len(points)), np.ones(len(points), dtype=bool)
    while left.any():
        left &= dominates[left].any(axis=0)
        expected += left
    np.testing.assert_array_equal(immune.front_numbers(points), expected)


def test_survival_keeps_whole_fronts_and_cuts_the_last_by_merit():
    candidates = population([(0.5, 0.4), (0.9, 0.9), (0.4, 0.5), (0.1, 0.1)], merit=[2, 1, 3, 9])
    assert immune.survive(candidates, 2).genes.ravel().tolist() == [1, 2]


def test_clones_are_shared_by_affinity_and_rounded_up():
    clones = immune.clone(np.arange(3)[:, None], np.array([5.0, 2.5, 0.5]), 10)
    assert np.bincount(clones.ravel()).tolist() == [7, 4, 1]


def test_crowding_distance_matches_a_hand_calculation():
    spread = population([(0, 1), (0.1, 0.8), (0.5, 0.5), (1, 0)])
    np.testing.assert_allclose(immune.crowding_distance(spread), [3.4, 1.0, 1.7, 3.4])


def test_mutation_redraws_a_tenth_of_the_loci():
    mutated = immune.mutate(np.full((500, 24), -1.0), Bits(), np.random.default_rng(0))
    assert (mutated >= 0).mean() == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("optimizer", immune.STRATEGIES)
def test_the_search_finds_the_optimum_without_scoring_a_solution_twice(optimizer):
    problem, recipe = Bits(), make_recipe(population=20, generations=40)
    history = list(immune.search(problem, immune.STRATEGIES[optimizer], recipe, np.random.default_rng(0)))
    assert [len(generation.genes) for generation in history] == [20] * 41
    np.testing.assert_array_equal(history[-1].front().genes, [problem.y])
    assert len(set(problem.scored)) == len(problem.scored)


def chosen(thresholds, averages=False):
    solutions = [
        # sensitivity, specificity, AUC, offset, lean
        (0.80, 0.81, 0.85, 0, 0),
        (0.75, 0.85, 0.90, 0, 0),
        (0.88, 0.65, 0.80, 0, 0),
        (0.83, 0.82, 0.95, 0.2, 0.1),
        (0.97, 0.40, 0.95, 1, 0.6),
        (0.99, 0.10, 0.95, 2, 0.9),
        (0.40, 0.97, 0.95, -1, -0.6),
    ]
    return np.flatnonzero(ParetoSet(*np.transpose(solutions), averages).choose(thresholds)).tolist()


def test_the_papers_rule_takes_the_highest_auc_above_both_thresholds():
    assert chosen((0.7, 0.7)) == [1]
    assert chosen((0.78, 0.78)) == [0]


def test_where_none_passes_the_solution_that_falls_least_short_is_taken():
    assert chosen((0.9, 0.9)) == [0]
    assert chosen((1, 1)) == [0]


def test_an_averaging_model_takes_all_that_pass_or_else_the_nearest():
    assert chosen((0.7, 0.7), averages=True) == [0, 1]
    assert chosen((0.9, 0.9), averages=True) == [0, 1, 2]


@pytest.mark.parametrize("averages", [False, True])
def test_unequal_thresholds_take_the_cut_off_that_leans_as_they_do(averages):
    assert chosen((0.9, 0.3), averages) == [4]
    assert chosen((0.3, 0.9), averages) == [6]
    assert chosen((1, 0), averages) == [5]
    assert chosen((0.89, 0.9), averages) == [6]
