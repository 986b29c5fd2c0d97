import json

import pandas as pd
import pytest

import mcmo
from mcmo import report


@pytest.fixture(scope="module")
def model():
    return mcmo.load_model("builtin:kidney")


def test_it_holds_no_patient_and_claims_only_what_was_shown(model):
    claims = {outcome: gene.beats_chance for outcome, gene in model.genes.items()}
    assert list(claims) == ["clear_cell", "high_grade", "pT3", "VHL", "PBRM1", "BAP1"]
    assert list(claims.values()) == [True] * 3 + [False] * 3
    assert not model.private
    assert "CT was not shown to predict VHL, PBRM1 or BAP1" in model.describe()
    header, *_, verdicts = report.metric_rows(model)
    assert verdicts[header.index("clear_cell (test set)")] == "not shown"


def test_another_built_in_name_is_refused_with_the_right_one():
    with pytest.raises(mcmo.InputError, match="builtin:kidney"):
        mcmo.load_model("builtin:liver")


def test_a_real_scan_gets_the_scores_of_its_published_features(model, data, run_mcmo):
    """This is a training case, so it shows that the features agree, and nothing of accuracy."""
    case = data / "ct/kidney/case0"
    finished = run_mcmo(
        "predict", "builtin:kidney", case / "arterial.nii.gz", case / "mask.nii.gz", "--segment", 2, "--json"
    )
    scans = pd.read_csv(data / "tables/renal_scans.csv.gz")
    expected = model.predict_table(scans[scans["patient_id"] == "case_00000"])
    assert [record["score"] for record in json.loads(finished.out)] == pytest.approx(
        list(expected["score"]), abs=0.002
    )
