"""Case and Predict, clicked through as a user would."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import slicer
import vtk
from PyQt5 import QtWidgets

import mcmo
from mcmo.model import DEMONSTRATION
from mcmo.report import percent

STALE = "Out of date"


@pytest.fixture
def predicted(screen, kidney, trained):
    screen.browse("Model", trained.model)
    screen.click("Predict")
    return screen


def feature_table():
    (node,) = slicer.util.getNodesByClass("vtkMRMLTableNode")
    table = node.GetTable()
    rows = range(table.GetNumberOfRows())
    return node, {table.GetValue(row, 0).ToString(): table.GetValue(row, 1).ToDouble() for row in rows}


def mass(kidney):
    segmentation = kidney.segmentation.GetSegmentation()
    return segmentation.GetSegment(segmentation.GetSegmentIdBySegmentName("Mass"))


def test_each_disabled_button_says_what_is_missing(screen, logic):
    assert "Choose the CT" in screen.why_disabled("Predict")
    assert "Load a CT" in screen.why_disabled("Open Segment Editor")
    assert "Start a list" in screen.section("Cohort").why_disabled("Extract features...")
    assert "feature table" in screen.section("Train").why_disabled("Train...")
    logic.loadSample()
    screen.type("Model", "")
    assert "Choose a model" in screen.why_disabled("Predict")


def test_the_built_in_model_is_chosen_at_first_and_can_be_chosen_again(screen, kidney):
    assert screen.value("Model") == "builtin:kidney"
    screen.click("Predict")
    expected = mcmo.load_model("builtin:kidney").predict_case(kidney.image, kidney.mask)
    ((header, scores, *_),) = screen.section("Details").tables()
    assert header[1] == "clear_cell"
    assert scores[1:] == [f"{prediction.score:.3f}" for prediction in expected.values()]
    assert "no study record" in screen.section("Validation").why_disabled("Open study report")
    screen.type("Model", "")
    screen.click("Use the built-in model")
    assert screen.value("Model") == "builtin:kidney"


def test_predict_shows_the_command_lines_numbers_for_the_tumour_and_not_the_kidney(
    predicted, kidney, trained, run_mcmo
):
    assert predicted.value("Tumour") == "Mass (7.8 mL, 121 HU)"
    printed = run_mcmo("predict", trained.model, kidney.image, kidney.mask, "--json").out
    ((header, scores, *votes),) = predicted.section("Details").tables()
    assert len(votes) == 6
    for record in json.loads(printed):
        probability, base_rate = (percent(record[name]) for name in ("probability", "base_rate"))
        assert f"{probability} (base rate {base_rate})" in predicted.text
        assert all(reason in predicted.text for reason in record["reasons"])
        assert scores[header.index(record["gene"])] == f"{record['score']:.3f}"
    for gene in mcmo.load_model(trained.model).genes.values():
        assert f"AUC {gene.validation.metrics['auc']}" in predicted.text
    assert predicted.text.count(DEMONSTRATION) == 2, "once for the model, and once on the result"
    assert feature_table()[1] == pytest.approx(dict(mcmo.extract_features(kidney.image, kidney.mask)))


def test_features_need_no_model(screen, kidney):
    screen.type("Model", "")
    screen.click("Show features")
    screen.click("Show features")
    node, features = feature_table()
    assert features == pytest.approx(dict(mcmo.extract_features(kidney.image, kidney.mask)))
    assert slicer.app.applicationLogic().GetSelectionNode().GetActiveTableID() == node.GetID()
    units = dict(zip(features, (node.GetCellText(row, 2) for row in range(43)), strict=True))
    assert (units["geometry_volume"], units["intensity_mean"], units["texture_contrast"]) == ("mm³", "HU", "")


def test_the_preselected_segment_follows_the_names_until_the_user_picks(screen, host, logic):
    volume, old = logic.loadSample()
    slicer.mrmlScene.RemoveNode(old)
    screen.settle()
    screen.click("Open Segment Editor")
    (node,) = slicer.util.getNodesByClass("vtkMRMLSegmentationNode")
    segmentation = node.GetSegmentation()
    first = segmentation.GetNthSegmentID(0)
    assert host.current_module == "SegmentEditor"
    assert host.editor.calls == [
        ("setSegmentationNode", node),
        ("setSourceVolumeNode", volume),
        ("setCurrentSegmentID", first),
    ]
    screen.click("Show features")
    assert "'Tumour' is empty" in screen.text

    segmentation.GetSegment(first).SetName("Kidney")
    segmentation.AddEmptySegment("", "Cyst")
    screen.settle()
    assert screen.value("Tumour") == "Choose the tumour"
    assert "tumour's segment" in screen.why_disabled("Show features")
    segmentation.AddEmptySegment("", "Renal mass")
    screen.settle()
    assert screen.value("Tumour") == "Renal mass (empty)"
    screen.choose("Tumour", "Cyst")
    segmentation.AddEmptySegment("", "Vein")
    screen.settle()
    assert screen.value("Tumour") == "Cyst (empty)"


def paint(kidney, screen, trained):
    outline = slicer.util.arrayFromSegmentBinaryLabelmap(
        kidney.segmentation, screen.widget.panel.session.segmentId, kidney.volume
    )
    segment_id = kidney.segmentation.GetSegmentation().GetSegmentIdBySegment(mass(kidney))
    slicer.util.updateSegmentBinaryLabelmapFromArray(
        np.roll(outline, 1), kidney.segmentation, segment_id, kidney.volume
    )


def filter_the_ct(kidney, screen, trained):
    slicer.util.arrayFromVolume(kidney.volume)[:] += 1
    slicer.util.arrayFromVolumeModified(kidney.volume)


def move_the_segmentation(kidney, screen, trained):
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    kidney.segmentation.SetAndObserveTransformNodeID(node.GetID())
    screen.click("Predict")
    shift = vtk.vtkTransform()
    shift.Translate(2, 0, 0)
    node.SetMatrixTransformToParent(shift.GetMatrix())


def choose_another_model(kidney, screen, trained):
    other = trained.model.with_name("other.json")
    mcmo.load_model(trained.model).with_thresholds(0.95, 0.3).save(other)
    screen.browse("Model", other)


@pytest.mark.parametrize(
    "change",
    [
        paint,
        filter_the_ct,
        move_the_segmentation,
        choose_another_model,
        lambda kidney, screen, trained: screen.choose("Tumour", "Kidney"),
        lambda kidney, screen, trained: kidney.volume.SetSpacing(1, 1, 1),
        lambda kidney, screen, trained: slicer.mrmlScene.RemoveNode(kidney.segmentation),
    ],
)
def test_a_result_goes_stale_when_its_input_changes(predicted, kidney, trained, change):
    assert STALE not in predicted.text
    change(kidney, predicted, trained)
    predicted.settle()
    assert STALE in predicted.text
    assert "out of date" in predicted.why_disabled("Export result...")
    assert feature_table()[0].GetName().endswith("(out of date)") == (change is not choose_another_model)
    if change is paint:
        predicted.click("Predict")
        assert "out of date" not in f"{predicted.text} {feature_table()[0].GetName()}".lower()


def test_display_changes_leave_a_result_current(predicted, kidney):
    kidney.volume.GetDisplayNode().SetWindowLevel(300, 40)
    mass(kidney).SetColor(0, 1, 0)
    kidney.segmentation.SetName("Renamed")
    predicted.settle()
    assert STALE not in predicted.text


def test_deleting_the_ct_never_selects_another_patients(predicted, kidney, logic):
    logic.loadSample()
    predicted.settle()
    slicer.mrmlScene.RemoveNode(kidney.volume)
    predicted.settle()
    assert predicted.value("CT") == "Choose a CT"
    predicted.choose("CT", "SyntheticKidneyCT")
    predicted.choose("Segmentation", "SyntheticKidneyCT")
    predicted.click("Predict")
    assert "Tumour on SyntheticKidneyCT" in predicted.text
    assert STALE not in predicted.text


def test_a_segmentation_drawn_on_another_volume_is_pointed_out(screen, logic):
    logic.loadSample()
    screen.settle()
    second, _ = logic.loadSample()
    screen.choose("CT", second.GetName())
    assert "was drawn on SyntheticKidneyCT" in screen.text


def test_a_model_that_cannot_be_used_says_why(screen, kidney, trained, tmp_path):
    (broken := tmp_path / "broken.json").write_text(trained.model.read_text()[:500])
    screen.type("Model", f'"{broken}"')
    assert "broken.json" in screen.why_disabled("Predict")
    replace(mcmo.load_model(trained.model), extraction=None).save(broken)
    screen.widget.enter()
    screen.settle()
    assert "predicts from tables only" in screen.text
    assert "'Measured with' under Cohort" in screen.text, "in place of the command line's option"
    screen.type("Model", "x" * 5000)
    assert screen.why_disabled("Predict")


def test_user_text_stays_text(screen, kidney, trained, tmp_path):
    markup = '<img src="x"><b>bold</b> & co'
    replace(mcmo.load_model(trained.model), name=markup, extraction=None).save(tmp_path / "model.json")
    mass(kidney).SetName(f"Mass {markup}")
    screen.browse("Model", tmp_path / "model.json")
    assert markup in screen.text
    assert screen.value("Tumour").startswith(f"Mass {markup}")
    assert markup in screen.why_disabled("Predict")
    assert "<img" not in screen.button("Predict").toolTip()


def test_an_export_names_the_model_and_the_contour_and_never_the_patient(
    screen, host, kidney, trained, tmp_path
):
    kidney.volume.SetName("SURNAME arterial")
    kidney.segmentation.SetName("SURNAME outlines")
    mass(kidney).SetName("SURNAME left kidney")
    screen.browse("Model", shutil.copy(trained.model, tmp_path / "SURNAME.json"))
    screen.choose("Tumour", "SURNAME")
    screen.click("Predict")
    assert "'SURNAME left kidney' is named like an organ" in screen.text
    assert "Type a study id" in screen.why_disabled("Export result...")
    screen.type("Study id, not a name", "../<i>case 7")
    screen.click("Export result...", folder := tmp_path / "export")

    report, record, segment = (folder / f"i_case_7{suffix}" for suffix in (".html", ".json", ".seg.nrrd"))
    assert set(folder.iterdir()) == {report, record, segment}
    assert not any(b"SURNAME" in file.read_bytes() for file in folder.iterdir())
    assert "&lt;i&gt;case 7" in report.read_text(encoding="utf-8")
    first, _ = json.loads(record.read_text())
    assert first["model_sha256"] == mcmo.load_model(trained.model).checksum
    assert any("named like an organ" in reason for reason in first["reasons"])
    again = mcmo.load_model(trained.model).predict_case(kidney.image, segment)
    assert again[first["gene"]].score == pytest.approx(first["score"], abs=1e-9)

    report.write_text("kept")
    host.user.agrees = False
    screen.click("Export result...", folder)
    assert report.read_text() == "kept"
    screen.click("Predict")
    assert screen.value("Study id, not a name") == ""


@pytest.mark.parametrize("ending", [".html", ".json", ".seg.nrrd"])
def test_an_export_replaces_an_earlier_export_and_nothing_else(logic, trained, tmp_path, ending):
    result = logic.predictCase(*logic.loadSample(), None, trained.model)
    assert logic.exportResult(result, "first", tmp_path) == logic.exportResult(result, "first", tmp_path)
    (mine := tmp_path / f"second{ending}").write_text("my own work")
    with pytest.raises(mcmo.InputError, match="second"):
        logic.exportResult(result, "second", tmp_path)
    assert list(tmp_path.glob("second*")) == [mine]
    assert mine.read_text() == "my own work"


@pytest.mark.parametrize("call", ["positive", "indeterminate"])
def test_the_call_leads_and_the_probability_is_drawn_against_the_base_rate(
    screen, logic, trained, monkeypatch, call
):
    result = logic.predictCase(*logic.loadSample(), None, trained.model)
    reasons = ("It is unsure.",) if call == "indeterminate" else ()
    prediction = replace(
        result.predictions["VHL"], call=call, reasons=reasons, probability=0.75, base_rate=0.25
    )
    shown = replace(result, predictions={"VHL": prediction})
    monkeypatch.setattr(screen.widget.logic, "predictCase", lambda *_, **__: shown)
    screen.browse("Model", trained.model)
    screen.click("Predict")
    labels = screen.root.findChildren(QtWidgets.QLabel)
    (bold,) = (label for label in labels if label.font().bold())
    assert (
        bold.text()
        == {"positive": "VHL: screens positive (mutant)", "indeterminate": "VHL: indeterminate"}[call]
    )
    first, *_ = screen.text.partition(bold.text())[2].strip().splitlines()
    assert ("75% (base rate 25%)" in first) == (call == "positive")
    (bar,) = (label.pixmap().toImage() for label in labels if label.hasScaledContents())
    opaque = [
        [bar.pixelColor(x, y).alpha() == 255 for x in range(bar.width())] for y in (0, bar.height() // 2)
    ]
    assert np.flatnonzero(opaque[0]).mean() / bar.width() == pytest.approx(0.25, abs=0.01)
    assert np.mean(opaque[1]) == pytest.approx(0.75, abs=0.01)


def test_the_case_report_opens_and_is_removed_when_slicer_closes(predicted, host):
    predicted.click("Open report")
    (page,) = host.user.opened
    assert DEMONSTRATION in page.read_text(encoding="utf-8")
    predicted.widget.cleanup()
    assert not page.parent.exists()


def test_a_click_notices_that_the_model_file_has_gone(screen, logic, trained, tmp_path):
    logic.loadSample()
    screen.browse("Model", shutil.copy(trained.model, tmp_path))
    (tmp_path / "model.json").unlink()
    screen.click("Predict")
    assert "Cannot read the model file" in screen.text


def test_predicting_does_not_flood_slicers_log(logic, kidney, trained, data, caplog):
    settings = mcmo.FeatureSettings(pyradiomics_params=data / "tables" / "ccrcc_params.yaml")
    with caplog.at_level("DEBUG"):  # as in the application
        logic.predict(*kidney.nodes, None, trained.model)
        logic.extractFeatures(*kidney.nodes, None, settings)
    assert not caplog.records


def test_a_slow_prediction_can_be_cancelled(screen, host, logic, trained, monkeypatch):
    predict = mcmo.Model.predict_region

    def press_cancel_while_measuring(*arguments, progress, **keywords):
        progress("Measuring", 0, 2)
        for window in host.qt_application.topLevelWidgets():
            if window.inherits("QProgressDialog") and window.labelText():
                window.cancel()
        return predict(*arguments, progress=progress, **keywords)

    monkeypatch.setattr(mcmo.Model, "predict_region", press_cancel_while_measuring)
    logic.loadSample()
    screen.browse("Model", trained.model)
    screen.click("Predict")
    assert "Cancelled." in screen.text
    assert "base rate" not in screen.text
