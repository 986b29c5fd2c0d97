"""Each statistic against scikit-learn, scipy or its definition written out in loops."""

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from mcmo.validation.calibration import cross_calibrated, fit_calibration
from mcmo.validation.comparison import Predictions, compare
from mcmo.validation.curves import calibration_bins, confusion, decision_curve, roc_curve
from mcmo.validation.folds import Folds, group_folds, repeated_folds, single_fold
from mcmo.validation.intervals import wilson_interval
from mcmo.validation.metrics import estimate_auc, estimate_metrics

LABELS = np.arange(63) < 22
FOLDS = repeated_folds(LABELS, np.arange(63), None, rounds=4, n_folds=5, seed=0)


def noisy_scores(seed, signal=0.15):
    rng = np.random.default_rng(seed)
    scores = 0.42 + signal * LABELS + rng.normal(0, 0.15, 63) + rng.normal(0, 0.05, (4, 63))
    return scores.clip(0.01, 0.99).round(2)  # with ties


def placements(scores):
    total = np.zeros(63)
    for round_, cases in FOLDS:
        for i in cases:
            rivals = [j for j in cases if LABELS[j] != LABELS[i]]
            leads = [
                np.sign(scores[round_, i] - scores[round_, j]) * (1 if LABELS[i] else -1) for j in rivals
            ]
            total[i] += np.mean(leads) / 2 + 0.5
    return total / 4


def doubled_variance(per_case):
    return 2 * (per_case[LABELS].var(ddof=1) / 22 + per_case[~LABELS].var(ddof=1) / 41)


def test_the_auc_is_the_mean_within_folds_with_twice_delongs_variance():
    scores = noisy_scores(0)
    estimate = estimate_auc(FOLDS, scores)
    expected = np.mean([metrics.roc_auc_score(LABELS[cases], scores[r, cases]) for r, cases in FOLDS])
    assert estimate.mean == pytest.approx(expected)
    assert estimate.variance == pytest.approx(doubled_variance(placements(scores)))
    assert estimate.size == 22


def test_shifting_one_folds_scores_does_not_move_the_auc():
    scores = noisy_scores(0)
    assert estimate_auc(FOLDS, scores + FOLDS.assignment).mean == pytest.approx(
        estimate_auc(FOLDS, scores).mean
    )


def test_a_finished_model_has_delongs_plain_variance():
    # Placements: mutants 1, 1, 2/3; wild types 2/3, 1, 1. Each class has variance 1/27.
    labels, scores = np.arange(6) < 3, np.array([[0.9, 0.8, 0.4, 0.5, 0.3, 0.1]])
    estimate = estimate_auc(single_fold(labels, np.arange(6)), scores)
    assert (estimate.mean, estimate.variance) == pytest.approx((8 / 9, 2 / 81))


def test_copies_of_a_patient_do_not_narrow_an_interval():
    scores = noisy_scores(1)
    copied = Folds(np.tile(FOLDS.assignment, 3), np.tile(LABELS, 3), np.tile(FOLDS.patients, 3))
    once, thrice = (
        estimate_metrics(FOLDS, scores, scores),
        estimate_metrics(copied, *[np.tile(scores, 3)] * 2),
    )
    for name, estimate in once.items():
        assert vars(thrice[name].interval()) == pytest.approx(vars(estimate.interval())), name


def test_the_interval_solves_wilsons_equation_at_the_effective_size():
    mean, variance, size = 0.7, 0.004, 15
    effective, t = mean * (1 - mean) / variance, stats.t.ppf(0.975, size - 1)

    def excess(p):
        return (mean - p) ** 2 - t**2 * p * (1 - p) / effective

    interval = wilson_interval(mean, variance, size)
    assert interval.low == pytest.approx(optimize.brentq(excess, 0, mean))
    assert interval.high == pytest.approx(optimize.brentq(excess, mean, 1))


def test_a_perfect_result_keeps_an_interval_from_the_class_size():
    assert wilson_interval(1.0, 0.0, 6).low == pytest.approx(6 / (6 + stats.t.ppf(0.975, 5) ** 2))


def test_the_other_measures_agree_with_scikit_learn():
    scores, probabilities = noisy_scores(2), noisy_scores(3)
    found = estimate_metrics(FOLDS, scores, probabilities)
    truth, calls = np.tile(LABELS, 4), scores.ravel() > 0.5
    expected = {
        "accuracy": metrics.accuracy_score(truth, calls),
        "sensitivity": metrics.recall_score(truth, calls),
        "specificity": metrics.recall_score(~truth, ~calls),
        "ppv": metrics.precision_score(truth, calls),
        "npv": metrics.precision_score(~truth, ~calls),
        "brier": metrics.brier_score_loss(truth, probabilities.ravel()),
    }
    assert {name: found[name].mean for name in expected} == pytest.approx(expected)
    detected = (scores > 0.5).mean(axis=0)[LABELS]
    assert found["sensitivity"].variance == pytest.approx(2 * detected.var(ddof=1) / 22)
    (_, fp), (_, tp) = metrics.confusion_matrix(truth, calls) / 4
    assert tuple(vars(confusion(LABELS, scores)).values()) == (
        round(tp),
        22 - round(tp),
        round(fp),
        41 - round(fp),
    )


def test_the_similarity_scores_match_the_worked_example():
    scores = np.array([[0.8, 0.55, 0.3, 0.1, 0.4, 0.7]])
    found = estimate_metrics(single_fold(np.arange(6) < 3, np.arange(6)), scores, scores)
    assert found["sim_sensitivity"].mean == pytest.approx(0.815927, abs=1e-6)
    assert found["sim_specificity"].mean == pytest.approx(0.824047, abs=1e-6)


def test_a_predictive_value_with_no_such_call_is_unknown():
    scores = np.full((4, 63), 0.2)
    assert estimate_metrics(FOLDS, scores, scores)["ppv"].interval().to_json()["mean"] is None


def test_a_site_counts_by_its_numbers_in_the_two_classes():
    labels = np.array([True, False] + [True] * 3 + [False] * 3 + [True] * 2)
    sites = np.array([0, 0] + [1] * 6 + [2] * 2)
    scores = np.where(sites == 0, ~labels, labels)[None].astype(float)
    # Site 0 has AUC 0 and weight 1/2, site 1 has AUC 1 and weight 3/2, and site 2 has one class.
    assert estimate_auc(group_folds(labels, np.arange(10), sites), scores).mean == pytest.approx(0.75)


def test_two_models_are_compared_by_their_per_case_differences():
    ours, theirs = noisy_scores(4, 0.45), noisy_scores(5, 0.0)
    comparison = compare(FOLDS, Predictions(ours, ours), {"rival": Predictions(theirs, theirs)})["rival"]
    difference = estimate_auc(FOLDS, ours).mean - estimate_auc(FOLDS, theirs).mean
    margin = stats.t.ppf(0.975, 21) * np.sqrt(doubled_variance(placements(ours) - placements(theirs)))
    assert tuple(vars(comparison.advantage["auc"]).values()) == pytest.approx(
        (difference, difference - margin, difference + margin)
    )
    assert comparison.outcome == "better"
    assert comparison.p_value == pytest.approx(
        2 * stats.t.sf(difference / margin * stats.t.ppf(0.975, 21), 21)
    )
    rounds = [
        np.reshape([metrics.roc_auc_score(LABELS[c], s[r, c]) for r, c in FOLDS], (4, 5)).mean(axis=1)
        for s in (ours, theirs)
    ]
    assert comparison.unpaired_p == pytest.approx(stats.ttest_ind(*rounds).pvalue)


def test_calibration_is_logistic_regression_on_platts_targets():
    scores = noisy_scores(6)
    targets = np.tile(np.where(LABELS, 23 / 24, 1 / 43), 4)
    oracle = LogisticRegression(C=np.inf, tol=1e-10).fit(
        np.tile(scores.ravel(), 2)[:, None], np.repeat([1, 0], 252), np.concatenate([targets, 1 - targets])
    )
    calibration = fit_calibration(scores, LABELS)
    assert (calibration.slope, calibration.intercept) == pytest.approx(
        (oracle.coef_[0, 0], oracle.intercept_[0]), rel=1e-4
    )


def test_scores_that_point_the_wrong_way_calibrate_to_the_prevalence():
    assert fit_calibration(1 - noisy_scores(7), LABELS)(np.array([0.0, 1.0])) == pytest.approx([22 / 63] * 2)


def test_a_folds_probabilities_do_not_depend_on_its_own_labels():
    scores, (round_, held_out) = noisy_scores(8), next(iter(FOLDS))
    flipped = Folds(FOLDS.assignment, LABELS ^ np.isin(np.arange(63), held_out), FOLDS.patients)
    before, after = cross_calibrated(FOLDS, scores), cross_calibrated(flipped, scores)
    assert np.array_equal(before[round_, held_out], after[round_, held_out])
    assert not np.allclose(before, after)


def test_the_roc_curve_follows_scikit_learns_and_has_the_auc_beneath_it():
    scores = noisy_scores(9)
    roc = roc_curve(single_fold(LABELS, np.arange(63)), scores[:1])
    rates, sensitivities, _ = metrics.roc_curve(LABELS, scores[0])
    assert roc.sensitivity[1:] == pytest.approx(np.interp(roc.false_positive_rate[1:], rates, sensitivities))
    mean = roc_curve(FOLDS, scores, points=501)
    assert np.trapezoid(mean.sensitivity, mean.false_positive_rate) == pytest.approx(
        estimate_auc(FOLDS, scores).mean, abs=2e-3
    )


def test_the_roc_band_covers_the_true_curve():
    rng, labels = np.random.default_rng(0), np.arange(100) < 40
    folds, truth = single_fold(labels, np.arange(100)), stats.norm.cdf(1 + stats.norm.ppf([0.2, 0.4, 0.6]))
    curves = [roc_curve(folds, rng.normal(labels)[None], points=11) for _ in range(200)]
    covered = [(roc.low[[2, 4, 6]] <= truth) & (truth <= roc.high[[2, 4, 6]]) for roc in curves]
    assert 0.92 < np.mean(covered) < 0.995


def test_net_benefit_and_calibration_bins_by_hand():
    labels, probabilities = np.array([True, True, False, False]), np.array([[0.9, 0.1, 0.6, 0.05]])
    curve = decision_curve(labels, probabilities)
    at = np.argmin(np.abs(curve.risks - 0.2))
    assert (curve.model[at], curve.everyone[at]) == pytest.approx((1 / 4 - 1 / 16, 1 / 2 - 1 / 8))
    bins = calibration_bins(labels, np.array([[0.9, 0.7, 0.1, 0.3]]))
    assert [value for predicted, seen in bins for value in (predicted, seen.mean)] == pytest.approx(
        [0.2, 0, 0.8, 1]
    )
