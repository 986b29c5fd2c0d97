import numpy as np
import pytest
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from mcmo.validation import assess_prognosis, kaplan_meier
from support import oracles

RNG = np.random.default_rng(0)
SCORES, SIZES = RNG.uniform(0.1, 0.9, 80), RNG.uniform(20, 90, 80)
TIMES = np.ceil(RNG.exponential(30 * np.exp(-2 * SCORES - SIZES / 60)))  # with ties
EVENTS = RNG.random(80) < 0.7


def test_each_statistic_equals_an_independent_one():
    found = assess_prognosis(TIMES, EVENTS, SCORES, SIZES)
    assert oracles.values(found.hazard_ratio) == pytest.approx(
        oracles.hazard_ratio(TIMES, EVENTS, SCORES), rel=1e-4
    )
    adjusted = oracles.hazard_ratio(TIMES, EVENTS, SCORES, SIZES)
    assert oracles.values(found.adjusted_hazard_ratio) == pytest.approx(adjusted, rel=1e-4)
    assert found.log_rank_p == pytest.approx(survdiff(TIMES, EVENTS.astype(int), SCORES > 0.5)[1])
    assert found.c_index.mean == pytest.approx(oracles.c_index(TIMES, EVENTS, SCORES))
    expected, (times, shares) = SurvfuncRight(TIMES, EVENTS), kaplan_meier(TIMES, EVENTS)
    assert shares[np.isin(times, expected.surv_times)] == pytest.approx(expected.surv_prob)


def test_the_c_indexs_interval_is_about_the_jackknifes():
    kept = ~np.eye(80, dtype=bool)
    without = [oracles.c_index(TIMES[k], EVENTS[k], SCORES[k]) for k in kept]
    found = assess_prognosis(TIMES, EVENTS, SCORES, SIZES).c_index
    assert found.high - found.mean == pytest.approx(oracles.Z * np.sqrt(79 * np.var(without)), rel=0.06)


@pytest.mark.parametrize(
    ("events", "scores"),
    [
        (np.zeros(80, bool), SCORES),
        (EVENTS, np.full(80, 0.4)),
        (TIMES.min() == TIMES, 1.0 * (TIMES.min() == TIMES)),
    ],
)
def test_no_hazard_ratio_is_given_where_none_can_be_estimated(events, scores):
    found = assess_prognosis(TIMES, events, scores, np.full(80, np.nan))
    assert not found.hazard_ratio.known
    assert not found.adjusted_hazard_ratio.known
