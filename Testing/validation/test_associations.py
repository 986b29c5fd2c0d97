import numpy as np
import pytest
from scipy import stats

from mcmo.validation import associations
from mcmo.validation.folds import can_leave_out_singly
from mcmo.validation.permutation import permutation_test, shuffle_labels


def test_feature_tests_agree_with_scipy_and_pass_over_missing_values():
    rng, labels, levels = np.random.default_rng(0), np.arange(30) < 12, np.arange(30) % 3
    values = np.column_stack([rng.normal(labels), np.ones(30), np.full(30, np.nan)])
    values[0, 0], values[1, 0] = np.nan, np.inf
    known = values[2:, 0]
    welch = stats.ttest_ind(known[labels[2:]], known[~labels[2:]], equal_var=False).pvalue
    kruskal = stats.kruskal(*(known[levels[2:] == level] for level in range(3))).pvalue
    np.testing.assert_allclose(associations.welch_p_values(values, labels), [welch, np.nan, np.nan])
    np.testing.assert_allclose(associations.kruskal_p_values(values, levels), [kruskal, np.nan, np.nan])


def test_the_correction_counts_only_the_tests_that_were_made():
    q_values = associations.adjusted(np.array([0.01, np.nan, 0.04, 0.03]))
    np.testing.assert_allclose(q_values, [0.03, np.nan, 0.04, 0.04])


def test_fishers_tea_tasting():
    poured, guessed = np.repeat([0, 1], 4), np.array([1, 1, 1, 0, 1, 0, 0, 0], dtype=bool)
    assert associations.category_p_value(poured, guessed) == pytest.approx(34 / 70)


def test_stability_is_one_for_agreement_and_near_zero_for_chance():
    assert associations.selection_stability(np.tile([True, False, False], (5, 1))) == 1
    at_random = np.random.default_rng(0).random((200, 50)) < 0.3
    assert associations.selection_stability(at_random) == pytest.approx(0, abs=0.01)


def test_sites_are_left_out_singly_but_tiny_groups_and_those_of_one_class_are_not():
    labels = np.arange(40) % 2 == 0
    assert can_leave_out_singly(labels, np.arange(40) // 10)
    assert not can_leave_out_singly(labels, np.arange(40) % 4)
    assert not can_leave_out_singly(labels, np.arange(40) // 2)


def test_the_permutation_test_stops_when_five_shuffles_reach_the_real_auc():
    shuffles = iter([0.7, 0.1] * 20)
    assert permutation_test(0.7, shuffles).p_value == 5 / 9
    assert len(list(shuffles)) == 31
    assert permutation_test(0.7, [0.8] + [0.5] * 98).p_value == 2 / 100


def test_shuffling_moves_whole_patients_within_their_site():
    patients, sites = np.arange(40) // 2, np.arange(40) // 20
    labels = np.isin(patients, [0, 1, 2, 10, 11, 12, 13, 14, 15])
    shuffled = shuffle_labels(labels, patients, sites, np.random.default_rng(0))
    assert not np.array_equal(shuffled, labels)
    assert np.array_equal(shuffled[::2], shuffled[1::2])
    assert np.bincount(sites, shuffled).tolist() == [6, 12]
