"""Files that version 1 wrote, from synthetic data. They must open in every release, so never remake them."""

from pathlib import Path

import pandas as pd
import pytest

import mcmo
from mcmo.cohort import find_cases
from mcmo.dataset import read_feature_table

STORED = Path(__file__).parent / "version1"


@pytest.mark.parametrize("name", ["robust", "paper"])
def test_a_model_predicts_what_it_did_and_still_takes_new_thresholds(name):
    model = mcmo.load_model(STORED / f"{name}.json")
    expected = pd.read_csv(STORED / "predictions.csv").query("model == @name")
    found = model.predict_table(STORED / "features.csv")
    for column in ("case_id", "score", "probability", "call"):
        assert found[column].tolist() == pytest.approx(expected[column].tolist(), abs=1e-9)
    assert model.settings == mcmo.FeatureSettings()
    before = model.genes["VHL"].validation.metrics
    sensitive = model.with_thresholds(0.95, 0.2)
    after = sensitive.genes["VHL"].validation.metrics
    assert after["sensitivity"].mean > before["sensitivity"].mean
    assert after["specificity"].mean < before["specificity"].mean
    assert (sensitive.predict_table(STORED / "features.csv")["score"] > found["score"]).all()
    assert sensitive.options["recipe"]["thresholds"] == [0.95, 0.2]
    restored = sensitive.with_thresholds(0.9, 0.9).genes["VHL"].validation.metrics
    assert vars(restored["sensitivity"]) == pytest.approx(vars(before["sensitivity"]))


def test_a_model_can_still_be_tested_on_its_held_out_cases():
    study = mcmo.evaluate(STORED / "features.csv", model=STORED / "robust.json")
    recorded = mcmo.load_model(STORED / "robust.json").genes["VHL"].test
    assert study["VHL"].validation.scores == pytest.approx(recorded.scores, abs=1e-7)


def test_a_feature_table_opens_whole():
    table = read_feature_table(STORED / "features.csv")
    plain = pd.read_csv(STORED / "features.csv", dtype=str)
    assert (table.values == plain[list(table.feature_names)].map(float).to_numpy()).all()
    assert (table.values.shape, table.settings, table.synthetic) == ((24, 43), mcmo.FeatureSettings(), True)


def test_a_cohort_list_opens_whole():
    cases, plain = find_cases(STORED / "cohort.csv").cases, pd.read_csv(STORED / "cohort.csv")
    assert [(case.case_id, case.image, case.columns["site"]) for case in cases] == [
        (row.case_id, STORED / row.image, row.site) for row in plain.itertuples()
    ]
