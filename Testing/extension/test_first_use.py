"""What is missing is installed when a job first needs it, after one question."""

import importlib.util
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import mcmo

STUDY_PACKAGES = {"pandas", "scikit-learn", "matplotlib"}


def restart(host):
    if host.extensions.installedExtensions:
        host.pip.absent.remove("pyradiomics-bhklab")


@pytest.fixture
def dependencies(host, monkeypatch):
    """As in a new Slicer. pyradiomics can be imported once `restart` has been called."""
    from MCMORadiogenomicsLib import dependencies

    find_spec = importlib.util.find_spec

    def find_installed(name, *package):
        return (
            None
            if name == "radiomics" and "pyradiomics-bhklab" in host.pip.absent
            else find_spec(name, *package)
        )

    host.pip.absent = {"pyradiomics-bhklab", "PyWavelets", "idc-index", *STUDY_PACKAGES}
    host.extensions.catalogue = {"SlicerRadiomics"}
    monkeypatch.setattr(importlib.util, "find_spec", find_installed)
    monkeypatch.setattr(dependencies, "_met", set())
    return dependencies


def test_predicting_installs_pyradiomics_alone(dependencies, screen, host, logic):
    logic.loadSample()
    screen.type("Model", "")
    assert not host.user.questions
    screen.click("Show features")
    restart(host)
    screen.click("Show features")
    assert len(host.user.questions) == 1
    assert host.pip.installed == ["PyWavelets"]
    assert "The 43 geometry" in screen.text


def test_one_question_covers_a_whole_study_and_no_bundled_package_can_change(dependencies, host):
    with pytest.raises(mcmo.InputError, match="restart Slicer"):
        dependencies.ensure(dependencies.Need.STUDY)
    restart(host)
    dependencies.ensure(dependencies.Need.STUDY)
    (question,) = host.user.questions
    assert all(name in question for name in ("pyradiomics", *STUDY_PACKAGES))
    assert host.pip.absent == {"idc-index"}
    for name in ("numpy", "scipy", "SimpleITK", "pydicom"):
        assert f"{name}=={metadata.version(name)}" in host.pip.constraints.splitlines()


def test_declining_installs_nothing_and_starts_nothing(dependencies, screen, host):
    host.user.agrees = False
    screen.click("Try the demonstration")
    assert "Nothing was installed" in screen.text
    assert not host.pip.installed
    assert not host.extensions.installedExtensions


def test_the_radiomics_extension_is_installed_once_and_then_asks_for_a_restart(dependencies, host):
    for _ in range(2):
        with pytest.raises(mcmo.InputError, match="restart Slicer"):
            dependencies.ensure(dependencies.Need.STUDY)
    assert len(host.user.questions) == 1
    assert host.extensions.installedExtensions == ("SlicerRadiomics",)
    assert host.extensions.interactive
    assert host.pip.absent == {"pyradiomics-bhklab", "idc-index"}


@pytest.mark.parametrize(
    ("mishap", "value", "message"),
    [
        ("catalogue", set(), "offers no SlicerRadiomics for this system.*from its archive"),
        ("reachable", False, "could not be downloaded. Check the network"),
        ("downloads", False, "could not be downloaded. Check the network"),
    ],
)
def test_where_pyradiomics_cannot_be_had_the_message_says_why(dependencies, host, mishap, value, message):
    setattr(host.extensions, mishap, value)
    with pytest.raises(mcmo.InputError, match=message):
        dependencies.ensure(dependencies.Need.PREDICT)
    assert "pyradiomics-bhklab" not in host.pip.installed, "pip cannot build it inside Slicer"


def test_a_failure_of_pip_is_a_sentence(dependencies, host):
    host.pip.unbuildable = {"pandas"}
    with pytest.raises(mcmo.InputError, match="packages could not be installed"):
        dependencies.ensure(dependencies.Need.STUDY)


def test_a_scene_that_names_a_cohort_opens_without_a_question(dependencies, screen, host, trained):
    screen.widget.panel.session.choose(
        cohort=str(trained.cohort), table=str(trained.table), model=str(trained.model)
    )
    screen.settle()
    assert not host.user.questions
    assert "needs more software" in screen.section("Train").why_disabled("Train...")


def test_the_extension_asks_for_what_the_pip_package_declares(dependencies, host):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    declared = [
        Requirement(line) for line in (*project["dependencies"], *project["optional-dependencies"]["fetch"])
    ]
    asked = host.pip.load_requirements(dependencies.REQUIREMENTS)
    asked += map(Requirement, ("pyradiomics-bhklab>=3.1.4", dependencies.FETCH_PACKAGE))
    assert set(asked) == {
        requirement for requirement in declared if requirement.name not in dependencies.BUNDLED
    }


def test_the_demonstration_gives_a_first_result_that_says_what_it_is(screen):
    screen.click("Try the demonstration")
    predict = screen.section("Predict")
    assert "Tumour on SyntheticKidneyCT" in predict.text
    assert "VHL: screens positive" in predict.text
    assert predict.text.count("Demonstration only") == 2
    cohort = screen.section("Cohort")
    cohort.type("New case", "a real patient")
    assert "synthetic cohort" in cohort.why_disabled("Add the current case")
    screen.type("Model", "")
    screen.click("Try the demonstration", wait=False)
    assert screen.value("Model").endswith("model.json"), "the second time, nothing is trained"
