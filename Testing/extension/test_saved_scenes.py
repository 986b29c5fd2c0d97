"""Choices survive saving, closing and reopening the scene, in this release and in later ones."""

import dataclasses
import shutil
from pathlib import Path

import pytest
import slicer

VERSION_1_SCENE = Path(__file__).parent / "scene-version-1.mrb"
VERSION_1_CHOICES = {
    "segmentId": "second",
    "scanPhase": "arterial",
    "clinicalValues": {"age": "61"},
    "model": "/studies/rénal <1> & co/model.json",
    "cohort": "/studies/cohort.csv",
    "cohortSegment": 'the "mass"',
    "sliceThickness": 0.0,
    "binWidth": 10.0,
    "pixelSpacing": 0.8,
    "pyradiomicsParams": "/studies/extraction.yaml",
    "stability": True,
    "keepPatientIds": True,
    "collection": "cptac-ccrcc",
    "table": "/studies/features.csv",
    "extractedTable": "/studies/features.csv",
    "tableParams": "/studies/table.yaml",
    "labelFiles": ("/studies/calls.maf", "/studies/100% 临床.xlsx"),
    "sequenced": "/studies/sequenced.txt",
    "labelGenes": "VHL, SETD2",
    "genes": ("SETD2",),
    "preset": "paper",
    "intendedFor": "trying the software",
    "phase": "arterial",
    "clinical": ("age", "sex"),
    "group": "site",
    "harmonize": "scanner",
    "by": ("sex",),
    "minIcc": 0.75,
    "sensitivity": 0.95,
    "specificity": 0.5,
    "population": 30,
    "generations": 7,
    "seed": 12,
    "compare": False,
    "permutations": 200,
}


def open_scene(screen, path, tmp_path):
    slicer.mrmlScene.Clear()
    screen.settle()
    assert slicer.mrmlScene.ReadFromMRB(str(shutil.copy(path, tmp_path / "opened.mrb")), True)
    screen.settle()
    return screen.widget.panel.session


def test_a_version_1_scene_opens_with_every_choice(screen, tmp_path):
    session = open_scene(screen, VERSION_1_SCENE, tmp_path)
    assert dataclasses.asdict(session.choices).items() >= VERSION_1_CHOICES.items()
    assert [screen.value(title).split(" (")[0] for title in ("CT", "Segmentation", "Tumour")] == [
        "Chosen CT",
        "Chosen outlines",
        "Cyst",
    ]
    assert screen.section("Train").section("Advanced").value("Generations") == "7"


def test_choices_survive_saving_closing_and_reopening(screen, host, logic, trained, tmp_path):
    logic.loadSample()
    volume, segmentation = logic.loadSample()
    screen.choose("CT", volume.GetName())
    screen.choose("Segmentation", segmentation.GetName())
    screen.choose("Tumour", "Kidney")
    screen.browse("Model", trained.model)
    screen.section("Train").choose("Method", "As published")
    titles = ("CT", "Segmentation", "Tumour", "Model", "Method")
    before = [screen.value(title) for title in titles]
    assert slicer.mrmlScene.WriteToMRB(str(tmp_path / "saved.mrb"))

    screen.type("Model", "")
    screen.choose("Method", "Robust")
    open_scene(screen, tmp_path / "saved.mrb", tmp_path)
    assert [screen.value(title) for title in titles] == before
    screen.click("Predict")


def test_closing_the_scene_forgets_the_patient_and_keeps_the_model_and_cohort(
    screen, logic, trained, tmp_path
):
    logic.loadSample()
    screen.browse("Model", trained.model)
    screen.click("Predict")
    cohort = screen.section("Cohort")
    cohort.click("New list...", tmp_path)
    cohort.type("New case", "first patient")
    cohort.choose("VHL", "Mutant")
    slicer.mrmlScene.Clear()
    screen.settle()
    assert "base rate" not in screen.text
    assert [screen.value(title) for title in ("CT", "New case", "VHL")] == ["Choose a CT", "", "Unknown"]
    assert (screen.value("Model"), screen.value("Cases")) == (
        str(trained.model),
        str(tmp_path / "cohort.csv"),
    )


@pytest.mark.parametrize(("name", "value"), [("seed", '"twelve"'), ("genes", "[1"), ("clinicalValues", "[]")])
def test_a_damaged_choice_takes_its_default(screen, logic, name, value):
    from MCMORadiogenomicsLib.choices import Choices

    logic.getParameterNode().SetParameter(name, value)
    screen.settle()
    assert screen.widget.panel.session.choices == Choices()


def test_a_newer_releases_choices_are_not_guessed_at(screen, logic, tmp_path):
    logic.getParameterNode().SetParameter("formatVersion", "2")
    logic.getParameterNode().SetParameter("seed", "5")
    assert slicer.mrmlScene.WriteToMRB(str(tmp_path / "newer.mrb"))
    assert open_scene(screen, tmp_path / "newer.mrb", tmp_path).choices.seed == 0
    assert "newer release" in screen.text
