"""Folds, imputation, scaling and screening."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mood, norm, pearsonr, rankdata
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from mcmo.learning.recipe import Recipe
from mcmo.learning.splits import inner_splits, stratified_folds
from mcmo.learning.steps.scaling import Impute, Ranks, ZScore
from mcmo.learning.steps.screening import RIDGE, screen
from support.tables_for_learning import gaussian_cases


def normal_scores(X):
    return norm.ppf(rankdata(X, axis=0) / (len(X) + 1))


@given(st.integers(1, 40), st.integers(1, 40), st.integers(2, 6))
def test_folds_differ_by_at_most_one_case_in_each_class_and_in_all(mutants, wild_types, n_folds):
    y = np.arange(mutants + wild_types) < mutants
    folds = stratified_folds(y, None, n_folds, np.random.default_rng(0))
    for members in (folds[y], folds[~y], folds):
        assert np.ptp(np.bincount(members, minlength=n_folds)) <= 1


def test_groups_stay_together_whatever_they_are_called():
    rng = np.random.default_rng(0)
    y, groups = rng.random(120) < 0.3, rng.integers(30, size=120)
    folds = stratified_folds(y, groups, 5, np.random.default_rng(1))
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert np.ptp(np.bincount(folds[y])) <= 2
    renamed = [f"site {99 - group}" for group in groups]
    np.testing.assert_array_equal(stratified_folds(y, renamed, 5, np.random.default_rng(1)), folds)


def test_inner_splits_hold_out_each_case_with_its_group():
    y, groups = np.arange(30) % 5 == 0, np.arange(30) // 15
    training, folds = inner_splits(y, groups, 3, np.random.default_rng(0))
    np.testing.assert_array_equal(training[folds], groups[:, None] != groups)


@pytest.mark.parametrize(("mutants", "groups"), [(1, None), (2, None), (4, [0] * 4 + [1] * 4), (4, [0] * 8)])
def test_every_inner_training_set_holds_both_classes(mutants, groups):
    y = np.arange(8) < mutants
    training, _ = inner_splits(y, groups, 3, np.random.default_rng(0))
    assert all(set(y[rows]) == {False, True} for rows in training)


def test_empty_and_infinite_values_become_the_median_of_the_finite_ones():
    X = np.array(
        [[1, 1, np.nan], [np.inf, 2, np.nan], [9, 4, np.inf], [2, -np.inf, np.nan], [np.nan, 8, np.nan]]
    )
    assert Impute.fit(X).apply(np.array([[np.nan, np.inf, -np.inf]])).tolist() == [[2, 3, 0]]


def test_z_scores_match_scikit_learn():
    (X, _), (new, _) = gaussian_cases(), gaussian_cases(seed=1)
    np.testing.assert_allclose(ZScore.fit(X).apply(new), StandardScaler().fit(X).transform(new))


def test_ranks_match_scipys_and_hold_outliers_within_the_training_range():
    X = np.exp(gaussian_cases(30)[0])
    scaler = Ranks.fit(X)
    np.testing.assert_allclose(scaler.apply(X), (rankdata(X, axis=0) / 31 - 0.5) * 12**0.5, atol=1e-12)
    np.testing.assert_allclose(scaler.apply(X[:1] + 1e9), (30 / 31 - 0.5) * 12**0.5)


def test_tied_values_get_the_middle_of_their_ranks():
    X = np.array([[0.0], [5], [5], [5], [6]])
    assert Ranks.fit(X).apply(X)[1:4].ravel() == pytest.approx([0, 0, 0], abs=1e-12)


def test_screening_keeps_the_features_whose_ranks_best_follow_the_label():
    X, y = gaussian_cases(features=60)
    strength = np.abs(pearsonr(normal_scores(X), y[:, None].astype(float)).statistic)
    np.testing.assert_array_equal(screen(X, y, Recipe()), np.argsort(-strength)[:43])


@pytest.mark.parametrize("features", [20, 100])
def test_decorrelated_screening_ranks_by_the_t_statistics_of_ridge_regression(features):
    X, y = gaussian_cases(50, features)
    ridge = Ridge(RIDGE * features).fit(StandardScaler().fit_transform(normal_scores(X)), np.eye(50))
    t = np.abs(y @ ridge.coef_) / np.linalg.norm(ridge.coef_, axis=0)
    np.testing.assert_array_equal(screen(X, y, Recipe(decorrelate=True)), np.argsort(-t)[:43])


def test_screening_on_spread_adds_moods_test_of_scale():
    X, y = gaussian_cases(features=60)
    level = pearsonr(normal_scores(X), y[:, None].astype(float)).statistic * np.sqrt(len(y) - 1)
    strength = level**2 + 0.5 * mood(X[y], X[~y]).statistic ** 2
    np.testing.assert_array_equal(screen(X, y, Recipe(spread_weight=0.5)), np.argsort(-strength)[:43])


def test_a_feature_of_two_values_gains_nothing_from_its_spread():
    X, y = gaussian_cases(features=30)
    X = (np.linspace(-1, 1, 30) < X).astype(float)
    np.testing.assert_array_equal(screen(X, y, Recipe(spread_weight=9)), screen(X, y, Recipe()))


def test_screening_passes_over_near_copies_and_constants():
    X, y = gaussian_cases(features=3)
    rounding = np.where(y, 0.1 + 0.2, 0.3)
    X = np.column_stack([X, np.exp(X[:, 0]), np.full(len(y), 7), rounding])
    assert set(screen(X, y, Recipe())) == {0, 1, 2, 3}
    assert set(screen(X, y, Recipe(max_correlation=0.95))) in ({0, 1, 2}, {1, 2, 3})
