"""Files that version 2 wrote, from synthetic data. They must open in every release, so never remake them."""

from pathlib import Path

import pandas as pd
import pytest

import mcmo

STORED = Path(__file__).parent / "version2"
FEATURES = Path(__file__).parent / "version1" / "features.csv"


@pytest.mark.parametrize("name", ["robust", "lasso"])
def test_a_model_predicts_what_it_did(name):
    expected = pd.read_csv(STORED / "predictions.csv").query("model == @name")
    found = mcmo.load_model(STORED / f"{name}.json").predict_table(FEATURES)
    for column in ("case_id", "score", "probability", "call"):
        assert found[column].tolist() == pytest.approx(expected[column].tolist(), abs=1e-9)


def test_a_record_gives_the_figures_that_it_did(tmp_path):
    study = mcmo.evaluate(study=STORED / "robust.study.json")
    expected = pd.read_csv(STORED / "performance.csv")
    found = study.to_frame().reset_index()[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    assert {"lasso", "forest", "volume"} <= set(study["VHL"].rivals)
    mcmo.write_report(study, tmp_path / "study.html")
    assert "65 (61 to 72)" in (tmp_path / "study.html").read_text(encoding="utf-8")
