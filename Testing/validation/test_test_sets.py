"""A finished model on one row per patient has the textbook intervals."""

import numpy as np
import pytest
from scipy import stats

from mcmo.validation import (
    Predictions,
    calibration_line,
    compare,
    estimate_metrics,
    expected_width,
    patients_needed,
    single_fold,
)
from support import oracles
from support.oracles import values

LABELS = np.arange(50) < 20
FOLD = single_fold(LABELS, np.arange(50))


def scores(seed, signal=0.15):
    return np.random.default_rng(seed).normal(0.42 + signal * LABELS, 0.15).clip(0.02, 0.98).round(2)[None]


def test_nine_of_twenty_has_wilsons_interval():
    calls = np.where((np.arange(50) < 9) | (np.arange(50) >= 46), 0.9, 0.1)[None]
    found = estimate_metrics(FOLD, calls, calls)
    assert f"{found['sensitivity'].interval()}" == "0.45 (0.26 to 0.66)"
    counts = {
        "sensitivity": (9, 20),
        "specificity": (26, 30),
        "accuracy": (35, 50),
        "ppv": (9, 13),
        "npv": (26, 37),
    }
    for name, (right, of) in counts.items():
        expected = stats.binomtest(right, of).proportion_ci(method="wilson")
        assert values(found[name].interval()) == pytest.approx([right / of, *expected]), name


def test_the_auc_and_a_difference_in_it_are_delongs():
    ours, theirs = scores(0), scores(1, 0.05)
    aucs, covariance = oracles.delong(LABELS, ours[0], theirs[0])
    margin = oracles.Z * np.sqrt(covariance[0, 0])
    assert values(estimate_metrics(FOLD, ours, ours)["auc"].interval()) == pytest.approx(
        aucs[0] + margin * np.array([0, -1, 1])
    )
    found = compare(FOLD, Predictions(ours, ours), {"rival": Predictions(theirs, theirs)})["rival"]
    lead, error = aucs[0] - aucs[1], np.sqrt([1, -1] @ covariance @ [1, -1])
    assert values(found.advantage["auc"]) == pytest.approx(lead + oracles.Z * error * np.array([0, -1, 1]))
    assert found.p_value == pytest.approx(2 * stats.norm.sf(abs(lead) / error))


def test_repeating_each_patients_row_narrows_no_interval():
    once = estimate_metrics(FOLD, scores(0), scores(0))
    repeated = np.tile(scores(0), 3)
    thrice = estimate_metrics(single_fold(np.tile(LABELS, 3), np.tile(np.arange(50), 3)), repeated, repeated)
    for name in ("auc", "sensitivity", "specificity"):
        single, triple = once[name].interval(), thrice[name].interval()
        assert triple.high - triple.low >= 0.97 * (single.high - single.low), name


def test_a_perfect_auc_still_has_an_interval():
    perfect = LABELS[None] * 0.8 + 0.1
    assert estimate_metrics(FOLD, perfect, perfect)["auc"].interval().low < 0.9


def test_the_calibration_slope_and_intercept_maximise_the_likelihood():
    found = calibration_line(LABELS, scores(2)[0], np.arange(50))
    expected = oracles.calibration_slope_and_intercept(LABELS, scores(2)[0])
    assert np.array(list(map(values, found))) == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.parametrize("probabilities", [np.full(50, 0.3), LABELS * 0.8 + 0.1])
def test_one_probability_for_all_or_no_overlap_gives_no_slope(probabilities):
    slope, intercept = calibration_line(LABELS, probabilities, np.arange(50))
    assert (slope.known, intercept.known) == (False, True)


def test_the_planned_width_is_that_of_simulated_scores_and_rare_outcomes_need_more_patients():
    rng, labels = np.random.default_rng(0), np.arange(120) < 40
    shift = np.sqrt(2) * stats.norm.ppf(0.75)
    variances = [oracles.delong(labels, rng.normal(shift * labels))[1][0, 0] for _ in range(100)]
    assert expected_width(40, 80) == pytest.approx(2 * oracles.Z * np.sqrt(2 * np.mean(variances)), rel=0.08)
    assert patients_needed(0.5) < patients_needed(0.3) < patients_needed(0.1) == patients_needed(0.9)
