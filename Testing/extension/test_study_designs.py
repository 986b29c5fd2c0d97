"""The options that only some tables have a use for: outcomes, survival, phases, and who was sequenced."""

import numpy as np
import pandas as pd
import pytest
import slicer

import mcmo
from mcmo.features import FEATURE_NAMES


@pytest.fixture
def unlabelled(trained):
    return pd.read_csv(trained.table).drop(columns=["VHL", "PBRM1", "BAP1"])


def test_a_lasso_for_high_grade_at_a_fixed_sensitivity_with_survival(screen, logic, unlabelled, tmp_path):
    rank = unlabelled["intensity_mean"].rank(pct=True)
    table = unlabelled.assign(
        grade=np.ceil(4 * rank).astype(int), pfs_months=60 - 50 * rank, pfs_event=[1, 1, 1, 0] * 10
    )
    table.to_csv(tmp_path / "graded.csv", index=False)
    cohort, train = screen.section("Cohort"), screen.section("Train")
    cohort.browse("Features", tmp_path / "graded.csv")
    train.choose("Outcome", "grade")
    train.tick_only("Positive", "3 (10 cases)", "4 (10 cases)")
    assert cohort.tables() == [
        [["Label", "Matched", "Positive", "Negative", "Missing"], ["grade", "40", "20", "20", "0"]]
    ]
    train.choose("Method", "Lasso")
    advanced = train.section("Advanced")
    advanced.choose("Cut-off", "Fix the sensitivity")
    advanced.spin("Sensitivity", 0.8)
    assert not {"Specificity:", "Population:"} & set(advanced.text.split())
    options = train.section("Clinical data, scanners and readers")
    options.choose("Survival", "pfs_months")
    assert "Choose the event" in train.why_disabled("Train...")
    options.choose("Event", "pfs_event")
    train.click("Train...", tmp_path / "model.json")

    used = mcmo.evaluate(study=tmp_path / "model.study.json").options
    assert (used.preset, used.fix_sensitivity, used.outcome) == ("lasso", 0.8, ("grade=3,4",))
    assert "hazard ratio" in train.text
    assert not any(button.text() == "Show Pareto set" for button in screen.buttons())
    logic.loadSample()
    screen.click("Predict")
    assert "The probability of grade 3 or 4 is" in screen.text
    assert "mutant" not in screen.text


def test_a_model_of_two_phases_predicts_from_two_scans_and_one_outline(
    screen, logic, kidney, trained, tmp_path
):
    arterial = pd.read_csv(trained.table).drop(columns=["PBRM1", "BAP1"]).assign(phase="arterial")
    late = arterial.assign(phase="late")
    late[list(FEATURE_NAMES)] *= np.random.default_rng(0).normal(1, 0.05, (40, 43))
    pd.concat([arterial, late]).to_csv(tmp_path / "phases.csv", index=False)
    screen.section("Cohort").browse("Features", tmp_path / "phases.csv")
    train = screen.section("Train")
    train.choose("Phase", "arterial")
    train.tick_only("Together with", "late")
    train.choose("Method", "Lasso")
    train.click("Train...", tmp_path / "model.json")

    predict = screen.section("Predict")
    assert "which phase the CT under Case is" in predict.why_disabled("Predict")
    predict.choose("Scan's phase", "arterial")
    assert "also needs the patient's late CT" in predict.why_disabled("Predict")
    other = slicer.util.loadVolume(kidney.image.with_name("late.nii.gz"), {"name": "other"})
    predict.choose("late CT", "other")
    predict.click("Predict")
    model = mcmo.load_model(tmp_path / "model.json")
    files = {"arterial": kidney.image, "late": kidney.image.with_name("late.nii.gz")}
    expected = model.predict_case(files, kidney.mask)["VHL"]
    assert predict.section("Details").tables()[0][1][1] == f"{expected.score:.3f}"
    assert "carried" in predict.text
    scans = {"arterial": kidney.volume, "late": other}
    result = logic.predictCase(scans, kidney.segmentation, None, model)
    assert result.predictions["VHL"].score == pytest.approx(expected.score, abs=1e-9)
    with pytest.raises(mcmo.InputError, match="two phases"):
        logic.predict(dict.fromkeys(scans, kidney.volume), kidney.segmentation, None, model)

    screen.choose("CT", "Choose a CT")
    screen.choose("CT", "arterial")
    predict.choose("Scan's phase", "arterial")
    assert predict.value("late CT") == "Choose a CT", "it may be another patient's"


def test_a_folder_of_mutation_files_asks_who_was_sequenced(screen, unlabelled, tmp_path):
    unlabelled.to_csv(tmp_path / "features.csv", index=False)
    calls = {"Hugo_Symbol": "VHL", "Variant_Classification": "Nonsense_Mutation"}
    (tmp_path / "download").mkdir()
    maf = pd.DataFrame({"Tumor_Sample_Barcode": unlabelled["case_id"][:15], **calls})
    maf.to_csv(tmp_path / "download" / "calls.maf", sep="\t", index=False)
    cohort = screen.section("Cohort")
    cohort.browse("Features", tmp_path / "features.csv")
    cohort.click("Add folder...", tmp_path / "download")
    assert "'Sequenced' under Cohort" in screen.section("Train").why_disabled("Train...")
    cohort.type("Sequenced", "All")
    assert screen.button("Train...").isEnabled()
    cohort.type("Sequenced", "")
    cohort.check("All were sequenced")
    assert cohort.tables()[0][1][2:] == ["15", "25", "0"]
    assert screen.button("Train...").isEnabled()
