import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.utils.class_weight import compute_sample_weight

from mcmo import InputError, fuse
from mcmo.learning import objectives
from mcmo.learning.calibration import COMMON_SLOPE, calibrate, fit_sigmoid
from mcmo.learning.fusion import FUSIONS, shift

SCORES = np.array([0.8, 0.55, 0.3, 0.1, 0.4, 0.7])
Y = np.arange(6) < 3


def six(low):
    return st.lists(st.floats(low, 1), min_size=6, max_size=6).map(np.array)


def test_evidential_reasoning_gives_the_worked_values():
    assert fuse([0.7] * 6, [1 / 6] * 6) == pytest.approx(0.740613, abs=1e-6)
    assert fuse([0.9, 0.4, 0.6], [0.5, 0.3, 0.2]) == pytest.approx(0.749537, abs=1e-6)


@given(six(0), six(0.01))
def test_evidential_reasoning_equals_the_papers_equations(p, w):
    w = w / w.sum()
    mutant, wild_type, undecided = np.prod(w * p + 1 - w), np.prod(w * (1 - p) + 1 - w), np.prod(1 - w)
    mu = 1 / (mutant + wild_type - undecided)
    assert fuse(p, 7 * w) == pytest.approx(mu * (mutant - undecided) / (1 - mu * undecided), abs=1e-12)


@given(six(0), six(0.01))
def test_both_fusions_stay_within_zero_and_one_and_leave_undecided_votes_undecided(p, w):
    for fusion in FUSIONS.values():
        assert 0 <= fusion(p, w / w.sum()) <= 1
        assert 0 <= fusion(np.round(p), w / w.sum()) <= 1
        assert fusion(np.full(6, 0.5), w / w.sum()) == 0.5


def test_a_classifier_with_all_the_weight_decides_alone():
    np.testing.assert_allclose(fuse([[0.9, 0.2], [0.3, 0.8]], [1, 0]), [0.9, 0.3])


def test_weighted_fusion_is_the_weighted_mean():
    assert FUSIONS["weighted"](np.array([0.9, 0.4, 0.6]), np.array([0.5, 0.3, 0.2])) == pytest.approx(0.69)


def test_an_offset_adds_to_the_log_odds():
    np.testing.assert_allclose(shift(SCORES, np.array(0.7)), expit(logit(SCORES) + 0.7))


@pytest.mark.parametrize(
    ("probabilities", "weights", "cause"),
    [
        ([0.5, 0.5], [1, 1, 1], "one weight for each"),
        (0.5, 1, "one weight for each"),
        ([0.5, 1.2], [1, 1], "between 0 and 1"),
        ([0.5, np.nan], [1, 1], "none missing"),
        ([0.5, 0.5], [2, -1], "not negative"),
        ([0.5, 0.5], [0, 0], "above zero"),
    ],
)
def test_fusion_refuses_what_is_not_probabilities_and_weights(probabilities, weights, cause):
    with pytest.raises(InputError, match=cause):
        fuse(probabilities, weights)


def test_similarity_objectives_give_the_worked_values():
    assert objectives.sim_sensitivity_specificity(SCORES, Y) == pytest.approx((0.815927, 0.824047), abs=1e-6)


def test_similarity_is_the_dice_coefficient_of_the_two_vectors():
    p, t = np.column_stack([SCORES, 1 - SCORES]), np.column_stack([Y, ~Y])
    np.testing.assert_allclose(objectives.similarity(SCORES, Y), 2 * (p * t).sum(1) / (p**2 + t**2).sum(1))


def test_a_class_with_no_similarity_scores_zero():
    assert objectives.sim_sensitivity_specificity(np.zeros(6), Y) == (0, 1)


def test_plain_objectives_match_scikit_learn_for_a_population_with_ties():
    rng = np.random.default_rng(0)
    scores, y = rng.integers(0, 5, (8, 30)) / 4, rng.random(30) < 0.3
    np.testing.assert_array_equal(objectives.midranks(scores), rankdata(scores, axis=1))
    np.testing.assert_allclose(objectives.auc(scores, y), [roc_auc_score(y, row) for row in scores])
    expected = [recall_score(y, row > 0.5, average=None)[::-1] for row in scores]
    np.testing.assert_allclose(np.transpose(objectives.sensitivity_specificity(scores, y)), expected)


def test_equal_prior_weights_are_scikit_learns_balanced_ones_within_the_training_set():
    y, training = np.arange(12) < 3, np.arange(12) % 3 > 0
    weights = objectives.equal_prior_weights(y, training)
    np.testing.assert_allclose(weights[training], compute_sample_weight("balanced", y[training]))
    assert not weights[~training].any()


@pytest.mark.parametrize("outlier", [0, 60])
def test_the_sigmoid_fit_matches_unpenalised_logistic_regression(outlier):
    rng = np.random.default_rng(0)
    y = np.arange(200) < 10
    values = rng.normal(size=200) + 3 * y + outlier * (np.arange(200) == 0)
    targets, weights = np.where(y, 0.95, 0.01), rng.uniform(0.5, 2, 200)
    oracle = LogisticRegression(C=np.inf, tol=1e-10).fit(
        np.tile(values, 2)[:, None], np.arange(400) < 200, np.r_[weights * targets, weights * (1 - targets)]
    )
    fitted = np.ravel(fit_sigmoid(values[None], targets, weights))
    np.testing.assert_allclose(fitted, [oracle.coef_.item(), oracle.intercept_.item()], rtol=1e-4)


def test_calibration_silences_a_classifier_that_is_wrong_or_constant():
    y = np.arange(20) < 5
    np.testing.assert_allclose(calibrate(np.stack([-1.0 * y, np.ones(20)]), y), 0, atol=1e-12)


def test_calibration_of_separated_classes_is_finite_and_ignores_prevalence():
    y = np.arange(20) < 5
    (slope,), (intercept,) = calibrate(np.where(y, 1.0, -1.0)[None], y)
    assert (expit(slope), intercept) == pytest.approx((11 / 12, 0), abs=1e-6)


def test_a_strong_prior_gives_the_common_slope_per_standard_deviation():
    y = np.arange(20) < 10
    assert calibrate(np.where(y, 4.0, -4.0)[None], y, 1e9)[0].item() == pytest.approx(COMMON_SLOPE / 4)


def test_the_prior_does_not_magnify_faint_evidence():
    y = np.arange(20) < 10
    assert calibrate(np.where(y, 1e-4, -1e-4)[None], y, 100)[0].item() < 5
