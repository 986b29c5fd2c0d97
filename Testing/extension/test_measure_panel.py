"""Lesions, the kidney, the renal measures and their parts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
import slicer

import mcmo
from mcmo.cohort import read_entries
from support.kidney import Ball, scan

RENAL = mcmo.FeatureSettings(families="renal")


@pytest.fixture
def phantom(host, tmp_path):
    """A 40 mm tumour with a 20 mm cyst in it, on a kidney. No segment's name says what it is."""
    ct, labels = scan(Ball((27, 0, 0), 20, 120), [Ball((-7, 0, 2), 10, 5)])
    files = tmp_path / "ct.nrrd", tmp_path / "labels.nrrd"
    for image, file in zip((ct, labels), files, strict=True):
        sitk.WriteImage(image, file)
    volume = slicer.util.loadVolume(files[0], {"name": "CT"})
    segmentation = slicer.util.loadSegmentation(files[1], {"name": "Outlines"})
    for index, name in enumerate(["SURNAME A", "SURNAME B"]):
        segmentation.GetSegmentation().GetNthSegment(index).SetName(name)
    return volume, segmentation, files


def measures(screen):
    ((_, *rows),) = screen.section("Measure").tables()
    return dict(rows)


def test_with_no_model_the_measures_are_shown_in_words_and_units(screen, phantom):
    screen.choose("Tumour", "SURNAME B")
    screen.click("Measure")
    shown = measures(screen)
    assert float(shown["Longest axial diameter"].removesuffix(" mm")) == pytest.approx(40, abs=1)
    assert float(shown["Share at fluid attenuation"].removesuffix("%")) == pytest.approx(12.5, abs=2)
    assert shown["Exophytic share"] == "not measured"
    assert "'Kidney' under Case" in screen.text

    screen.choose("Kidney", "SURNAME A")
    assert "Out of date" in screen.text
    screen.click("Measure")
    expected = mcmo.extract_features(*phantom[2], 2, RENAL)
    assert measures(screen)["Exophytic share"] == f"{expected['renal_exophytic_share']:.0%}"
    slicer.mrmlScene.Clear()
    screen.settle()
    assert not screen.section("Measure").tables()


def test_the_parts_are_a_separate_segmentation_that_lies_where_they_are(screen, logic, phantom):
    volume, segmentation, _ = phantom
    screen.choose("Tumour", "SURNAME B")
    screen.choose("Kidney", "SURNAME A")
    screen.click("Show parts")
    screen.click("Show parts")
    own, parts = slicer.util.getNodesByClass("vtkMRMLSegmentationNode")
    assert own is segmentation
    assert own.GetSegmentation().GetNumberOfSegments() == 2
    assert screen.value("Segmentation") == "Outlines"
    assert "Shown on the slices: fluid, exophytic, rim." in screen.text

    def voxels(node, name):
        segment_id = node.GetSegmentation().GetSegmentIdBySegmentName(name)
        return slicer.util.arrayFromSegmentBinaryLabelmap(node, segment_id, volume) > 0

    fluid, tumour = voxels(parts, "Fluid"), voxels(own, "SURNAME B")
    assert slicer.util.arrayFromVolume(volume)[fluid].mean() == pytest.approx(5, abs=10)
    assert tumour[voxels(parts, "Exophytic")].all()
    assert not tumour[voxels(parts, "Rim")].any()
    screen.choose("Tumour", "SURNAME A")
    assert parts.GetName().endswith("(out of date)")
    assert not parts.GetDisplayVisibility()


def test_a_case_joins_the_cohort_with_its_kidney_and_the_families_are_ticked(
    screen, logic, phantom, tmp_path
):
    screen.choose("Tumour", "SURNAME B")
    screen.choose("Kidney", "SURNAME A")
    expected = logic.extractFeatures(*phantom[:2], "SURNAME B", RENAL, kidney="SURNAME A")
    cohort = screen.section("Cohort")
    cohort.click("New list...", tmp_path)
    cohort.type("New case", "first")
    cohort.click("Add the current case")
    (case,) = read_entries(tmp_path / "cohort.csv")
    assert b"SURNAME" not in case.mask.read_bytes()
    cohort.section("Extraction settings").tick_only("Families", "Renal measures")
    cohort.click("Extract features...", tmp_path / "features.csv")
    row = pd.read_csv(tmp_path / "features.csv").iloc[0]
    assert row[list(expected)].to_dict() == pytest.approx(dict(expected), rel=1e-6)
    assert "geometry_volume" not in row
    cohort.select_row(0)
    cohort.click("Open")
    assert screen.value("Kidney") == "Found by its name"


def test_an_export_does_not_name_a_kidney_that_was_not_found(logic, phantom, trained, tmp_path):
    volume, segmentation, _ = phantom
    segmentation.GetSegmentation().AddEmptySegment("", "SURNAME kidney")
    model = mcmo.load_model(trained.model)
    model = replace(model, extraction=mcmo.FeatureSettings(families="paper,renal").to_dict())
    result = logic.predictCase(volume, segmentation, "SURNAME B", model)
    assert "SURNAME kidney" in " ".join(result.notes)
    for file in logic.exportResult(result, "first", tmp_path / "export"):
        assert b"SURNAME" not in file.read_bytes()


def test_a_lesion_is_chosen_only_where_the_segment_has_several(screen, logic):
    volume, segmentation = logic.loadSample()
    screen.settle()
    assert "Lesion:" not in screen.text
    tumour_id = screen.widget.panel.session.segmentId
    outline = slicer.util.arrayFromSegmentBinaryLabelmap(segmentation, tumour_id, volume)
    voxel_ml = np.prod(volume.GetSpacing()) / 1000
    large, small = outline.sum() * voxel_ml, 4 * 8 * 8 * voxel_ml
    k, j, i = np.argwhere(outline).max(axis=0)
    outline[k - 8 : k - 4, j - 8 : j, i + 12 : i + 20] = 1
    slicer.util.updateSegmentBinaryLabelmapFromArray(outline, segmentation, tumour_id, volume)
    assert logic.measure(volume, segmentation, lesion=2)["geometry_volume"] == pytest.approx(small * 1000)
    for choice, millilitres in (("The largest of 2", large), ("Lesion 2", small), ("All", large + small)):
        screen.choose("Lesion", choice)
        screen.click("Measure")
        assert float(measures(screen)["Volume"].removesuffix(" mL")) == pytest.approx(millilitres, rel=0.01)
    screen.choose("Tumour", "Kidney")
    screen.choose("Tumour", "Tumour")
    assert screen.value("Lesion").startswith("The largest")
