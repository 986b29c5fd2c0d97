import numpy as np
import pandas as pd
import pytest
from neuroCombat import neuroCombat

from mcmo.learning.steps.agreement import icc, paired_readings
from mcmo.learning.steps.combat import fit_combat

BATCHES = np.repeat(["a", "b", "c"], [25, 12, 8])


def scanned(seed=0):
    rng, number = np.random.default_rng(seed), np.unique(BATCHES, return_inverse=True)[1]
    values = (
        rng.normal(size=(45, 20)) * rng.uniform(0.5, 2, (3, 20))[number] + rng.normal(size=(3, 20))[number]
    )
    return values * rng.uniform(1, 100, 20) + 50


def test_combat_agrees_with_neurocombat(monkeypatch):
    monkeypatch.setattr(np, "int", int, raising=False)  # neuroCombat predates numpy 1.24
    values = scanned()
    expected = neuroCombat(values.T, pd.DataFrame({"batch": BATCHES}), "batch")["data"].T
    harmonised = fit_combat(values, BATCHES).transform(values, BATCHES)
    assert np.abs((harmonised - expected) / values.std(axis=0)).max() < 1e-4


def test_new_small_and_unnamed_batches_and_constant_features_are_left_as_measured():
    values, batches = scanned(), BATCHES.copy()
    values[:, 0], values[3, 1] = 7.0, np.nan
    batches[-8:] = ["c"] * 2 + [""] * 6
    combat = fit_combat(values, batches)
    harmonised = combat.transform(values, batches)
    assert combat.batches == ("a", "b")
    assert np.array_equal(harmonised[-8:], values[-8:])
    assert np.array_equal(combat.transform(values[:2], ["new", "new"]), values[:2])
    assert np.all(harmonised[:, 0] == 7)
    assert np.isnan(harmonised).sum() == 1


def test_the_icc_matches_shrout_and_fleiss_table_2():
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    assert icc(ratings[:, :, None].astype(float)) == pytest.approx([0.29], abs=0.005)
    with_gap = np.vstack([ratings, [1, np.nan, 9, 9]])
    assert icc(with_gap[:, :, None]) == pytest.approx(icc(ratings[:, :, None].astype(float)))


def test_readers_who_read_different_cases_each_serve_as_the_second():
    repeats = np.array([[[10.0], [np.nan]], [[np.nan], [np.nan]], [[np.nan], [30.0]]])
    assert paired_readings(np.array([[1.0], [2.0], [3.0]]), repeats)[:, :, 0].tolist() == [[1, 10], [3, 30]]
