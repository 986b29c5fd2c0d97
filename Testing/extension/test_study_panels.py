"""Cohort, Train and Validation, clicked through as a user would, with real child processes."""

import json
import shutil

import pandas as pd
import pytest
import slicer

import mcmo
from mcmo.cohort import read_entries
from mcmo.features import FEATURE_NAMES


def charts():
    return {
        chart.GetAttribute("MCMORadiogenomics.Role"): chart
        for chart in slicer.util.getNodesByClass("vtkMRMLPlotChartNode")
    }


def plotted(chart, name):
    series = (chart.GetNthPlotSeriesNode(n) for n in range(chart.GetNumberOfPlotSeriesNodes()))
    (found,) = (one for one in series if one.GetName().startswith(name))
    return [
        list(slicer.util.arrayFromTableColumn(found.GetTableNode(), column))
        for column in (found.GetXColumnName(), found.GetYColumnName())
    ]


def choose_a_quick_search(train):
    advanced = train.section("Advanced")
    advanced.spin("Population", 4)
    advanced.spin("Generations", 1)
    advanced.collapse()


def test_from_a_segment_through_a_cohort_to_a_model_with_the_command_lines_numbers(
    screen, host, kidney, trained, tmp_path, run_mcmo
):
    folder = shutil.copytree(
        trained.cohort.parent,
        tmp_path / "étude 研究",
        ignore=shutil.ignore_patterns("*.json", "features.csv"),
    )
    (folder / "images" / "synthetic-002.nii.gz").unlink()
    cohort = screen.section("Cohort")
    cohort.browse("Cases", folder / "cohort.csv")
    cohort.type("New case", "--jobs=0")
    cohort.choose("VHL", "Mutant")
    cohort.click("Add the current case")
    assert cohort.tables()[0][-1] == ["--jobs=0", "Mutant", "", "", ""]

    cohort.click("Extract features...", table := folder / "measured.csv")
    assert "Cases that failed: 1" in cohort.text
    assert "synthetic-002" in cohort.text
    expected = mcmo.extract_features(kidney.image, kidney.mask, "Mass")
    row = pd.read_csv(table).iloc[-1]
    assert row[list(expected)].to_dict() == pytest.approx(dict(expected), rel=1e-9)
    assert cohort.tables()[1][1][:2] == ["VHL", "40"]
    cohort.click("Check outlines")
    assert "synthetic-001" in host.user.opened[0].read_text(encoding="utf-8")

    train = screen.section("Train")
    assert train.subsections() == ["Advanced"], "a simple cohort is offered nothing about sites or readers"
    train.tick_only("Predict")
    assert "Tick at least one" in train.why_disabled("Train...")
    train.tick_only("Predict", "VHL")
    train.type("Meant for", "--help <b>me</b>")
    choose_a_quick_search(train)
    train.click("Train...", folder / "mine")
    assert screen.value("Model") == str(folder / "mine.json")
    assert "Meant for: --help <b>me</b>" in screen.text

    budget = ("--population", 4, "--generations", 1, "--jobs", 1)
    printed = json.loads(
        run_mcmo("train", table, "--gene", "VHL", "-o", tmp_path / "shell.json", *budget, "--json").out
    )["VHL"]
    assert " ".join(printed["verdict"]) in train.text
    metrics = dict(screen.section("Validation").tables()[0])
    assert metrics["AUC"] == "{mean:.2f}\n{low:.2f}\N{EN DASH}{high:.2f}".format(**printed["auc"])
    gene = mcmo.load_model(tmp_path / "shell.json").genes["VHL"]
    pareto, chosen = gene.ensemble.pareto, gene.ensemble.chosen
    assert plotted(charts()["ROC"], "VHL")[1][1:] == list(gene.validation.roc.sensitivity)
    assert plotted(charts()["Pareto"], "VHL chosen") == [
        list(pareto.specificity[chosen]),
        list(pareto.sensitivity[chosen]),
    ]

    cohort.select_row(0)
    cohort.click("Exclude...", "motion")
    cohort.browse("Features", f"{folder.as_posix()}/./measured.csv")  # as Qt's spelling differs on Windows
    assert "Extract the features again" in train.why_disabled("Train..."), "or the excluded case would train"

    screen.click("Predict")
    (record,) = json.loads(
        run_mcmo("predict", tmp_path / "shell.json", kidney.image, kidney.mask, "--json").out
    )
    assert screen.section("Details").tables()[0][1] == ["Fused score", f"{record['score']:.3f}"]


def test_a_row_is_added_reopened_replaced_and_excluded(screen, host, kidney, logic, tmp_path):
    cohort = screen.section("Cohort")
    cohort.click("New list...", tmp_path)
    assert "Add a case" in cohort.why_disabled("Extract features...")
    assert "Type an id" in cohort.why_disabled("Add the current case")
    kidney.segmentation.GetSegmentation().GetNthSegment(1).SetName("SURNAME mass")
    cohort.type("New case", "007")
    cohort.choose("BAP1", "Wild type")
    cohort.click("Add the current case")
    assert (cohort.value("New case"), cohort.value("BAP1")) == ("", "Unknown")
    cohort.type("New case", "007")
    cohort.click("Add the current case")
    assert "007 is already in" in cohort.text
    assert not any(b"SURNAME" in file.read_bytes() for file in tmp_path.rglob("*.*"))

    expected = logic.extractFeatures(*kidney.nodes)
    slicer.mrmlScene.Clear()
    screen.settle()
    assert "Select a row" in cohort.why_disabled("Open")
    cohort.select_row(0)
    cohort.click("Open")
    session = screen.widget.panel.session
    assert screen.value("CT") == "007"
    assert dict(logic.extractFeatures(session.volume, session.segmentation)) == pytest.approx(dict(expected))

    sample = logic.loadSample()
    screen.choose("CT", "Synthetic")
    screen.choose("Segmentation", "Synthetic")
    cohort.choose("VHL", "Mutant")
    cohort.click("Replace...")
    assert "VHL becomes mutant" in host.user.questions[-1]
    (case,) = read_entries(tmp_path / "cohort.csv")
    assert (case.columns["VHL"], case.columns["BAP1"]) == ("1", "0")
    assert dict(mcmo.extract_features(case.image, case.mask)) == pytest.approx(
        dict(logic.extractFeatures(*sample))
    )

    cohort.click("Exclude...", "")
    assert "Excluded" not in cohort.text
    cohort.click("Exclude...", "motion")
    assert cohort.tables()[0][1][-1] == "motion"
    cohort.click("Include")
    assert not read_entries(tmp_path / "cohort.csv")[0].exclude_reason


def test_a_folder_is_extracted_with_the_chosen_settings_and_becomes_a_list(screen, data, tmp_path):
    case = tmp_path / "scans" / "case_00000"
    case.mkdir(parents=True)
    image = shutil.copy(data / "ct/kidney/case0/arterial.nii.gz", case / "imaging.nii.gz")
    mask = shutil.copy(data / "ct/kidney/case0/mask.nii.gz", case / "segmentation.nii.gz")
    cohort = screen.section("Cohort")
    cohort.click("Open folder...", case.parent)
    settings = cohort.section("Extraction settings")
    settings.spin("Slices", 0)
    settings.spin("Grey levels", 10)
    settings.type("Segment", "2")
    cohort.click("Extract features...", tmp_path / "features.csv")
    expected = mcmo.extract_features(image, mask, 2, mcmo.FeatureSettings(None, 10))
    assert pd.read_csv(tmp_path / "features.csv")["texture_contrast"].item() == pytest.approx(
        expected["texture_contrast"]
    )
    assert cohort.tables()[0][1][0] == "case_00000"


def test_several_label_files_are_joined_and_counted_before_training(screen, trained, tmp_path):
    ids = [f"synthetic-{number:03}" for number in range(1, 41)]
    first, second = tmp_path / "-first.csv", tmp_path / "second.xlsx"
    pd.DataFrame({"case_id": [*ids[:20], "stranger"], "SETD2": ["mutant"] * 12 + ["WT"] * 9}).to_csv(
        first, index=False
    )
    pd.DataFrame({"Patient ID": ids[20:38], "SETD2": [0] * 18}).to_excel(second, index=False)
    cohort = screen.section("Cohort")
    cohort.browse("Features", trained.table)
    cohort.click("Add...", [first, second], wait=False)
    assert "being checked" in screen.section("Train").why_disabled("Train...")
    cohort.type("Genes", "SETD2")
    assert cohort.tables()[0][1] == ["SETD2", "38", "12", "26", "2"]
    assert "Not in the table: stranger" in cohort.text
    cohort.type("Genes", "SETDD2")
    assert "SETDD2" in screen.why_disabled("Train...")


def test_other_thresholds_need_no_search_and_leave_the_model_file_alone(screen, trained, tmp_path):
    before = trained.model.read_bytes()
    screen.browse("Model", trained.model)
    thresholds = screen.section("Validation").section("Other thresholds")
    assert "Change a threshold" in thresholds.why_disabled("Save as a new model...")
    thresholds.spin("Specificity", 0.3)
    expected = mcmo.load_model(trained.model).with_thresholds(0.9, 0.3)
    assert (
        f"VHL: sensitivity {expected.genes['VHL'].validation.metrics['sensitivity'].mean:.2f}"
        in thresholds.text
    )
    thresholds.click("Save as a new model...", saved := tmp_path / "sensitive.json")
    assert mcmo.load_model(saved).checksum == expected.checksum
    assert trained.model.read_bytes() == before
    assert screen.value("Model") == str(saved)
    assert "study record" in screen.why_disabled("Open study report")
    for _ in range(2):
        screen.click("Show Pareto set")
    assert len(slicer.util.getNodesByClass("vtkMRMLPlotChartNode")) == 1
    assert plotted(charts()["Pareto"], "Thresholds") == [[0.3, 0.3, 1], [1, 0.9, 0.9]]


def test_a_study_with_phases_readers_scanners_and_clinical_data(screen, host, kidney, trained, tmp_path):
    first = pd.read_csv(trained.table).drop(columns=["PBRM1", "BAP1"])
    first = first.assign(patient_id=first["case_id"], phase="arterial", reader="R1", scanner=["A", "B"] * 20)
    first = first.assign(age=range(40, 80), sex=list("FFMM") * 10)
    others = [first.assign(phase="late"), first.assign(reader="R2", intensity_sum=range(40))]
    pd.concat([first, *others]).to_csv(table := tmp_path / "study.csv", index=False)
    screen.section("Cohort").browse("Features", table)
    train = screen.section("Train")
    assert "Choose a phase with 'Phase' under Train" in train.why_disabled("Train...")
    train.choose("Phase", "arterial")
    assert train.ticks("Predict") == {"VHL": True}
    options = train.section("Clinical data, scanners and readers")
    options.tick_only("Combine with", "age", "sex")
    options.choose("Harmonise by", "scanner")
    options.tick_only("Subgroups", "sex")
    options.spin("Least ICC", 0.75)
    choose_a_quick_search(train)
    train.click("Train...", tmp_path / "model.json")
    model = mcmo.load_model(tmp_path / "model.json")
    assert (model.phase, model.options["min_icc"], model.options["harmonize"]) == (
        "arterial",
        0.75,
        "scanner",
    )

    predict = screen.section("Predict")
    assert "also needs: age, sex, scanner" in predict.why_disabled("Predict")
    predict.type("age", "sixty")
    predict.choose("sex", "M")
    predict.choose("scanner", "B")
    predict.click("Predict")
    assert "'sixty' is not a number" in predict.text
    predict.type("age", "61")
    predict.choose("Scan's phase", "Another")
    predict.click("Predict")
    expected = model.predict_case(kidney.image, kidney.mask, clinical={"age": 61, "sex": "M", "scanner": "B"})
    assert predict.section("Details").tables()[0][1][1] == f"{expected['VHL'].score:.3f}"
    assert "trained on the arterial phase" in predict.text
    predict.type("age", "62")
    assert "Out of date" in predict.text
    screen.choose("CT", "Choose a CT")
    assert predict.value("age") == "", "one patient's age must not carry over to the next"

    evidence = screen.section("Validation").section("Further evidence")
    evidence.spin("Permutations", 2)
    evidence.click("Add to the study")
    screen.click("Open study report")
    assert host.user.opened == [tmp_path / "model.study.html"] * 2
    study = mcmo.evaluate(study=tmp_path / "model.study.json")
    assert (study.options.compare, study.options.permutations, study.options.by) == (True, 2, ("sex",))
    evidence.click("Test on another cohort...", tmp_path / "external.html")
    assert "training" in screen.section("Validation").text
    assert not (tmp_path / "external.html").exists()


def test_a_list_with_phases_and_patients_asks_for_them(screen, logic, tmp_path):
    nodes = logic.loadSample()
    cohort = screen.section("Cohort")
    cohort.click("New list...", tmp_path)
    assert "Phase:" not in cohort.text
    logic.addToCohort(
        *nodes, None, tmp_path / "cohort.csv", "first", {"patient_id": "P1", "phase": "arterial"}
    )
    for title, text in {"New case": "second", "Patient id": "P1", "Phase": "late"}.items():
        cohort.type(title, text)
    assert "Reader:" not in cohort.text
    cohort.click("Add the current case")
    cases = read_entries(tmp_path / "cohort.csv")
    assert [(case.patient_id, case.phase) for case in cases] == [("P1", "arterial"), ("P1", "late")]


def test_a_model_is_tested_on_another_cohort_and_its_figures_are_exported(screen, host, trained, tmp_path):
    others = pd.read_csv(trained.table).assign(case_id=[f"other-{number}" for number in range(40)])
    others[list(FEATURE_NAMES)] *= 1.01
    others.to_csv(tmp_path / "others.csv", index=False)
    screen.browse("Model", trained.model)
    screen.section("Cohort").browse("Features", tmp_path / "others.csv")
    validation = screen.section("Validation")
    validation.section("Further evidence").click("Test on another cohort...", tmp_path / "external.html")
    expected = mcmo.evaluate(tmp_path / "others.csv", model=trained.model)["VHL"].validation.metrics["auc"]
    assert f"AUC {expected}" in validation.text
    assert host.user.opened == [tmp_path / "external.html"]
    validation.click("Export figures...", tmp_path)
    assert {".svg", ".csv"} <= {file.suffix for file in (tmp_path / "model-figures").iterdir()}
