"""Fixtures for the tests that run in the strict stand-in for Slicer."""

import sys
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

if not find_spec("slicer_core"):
    pytest.skip("Slicer's libraries have no wheel for this system.", allow_module_level=True)


@pytest.fixture(scope="session")
def running_host(tmp_path_factory):
    from host.application import Host

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "excepthook", sys.excepthook)
        yield Host(tmp_path_factory.mktemp("slicer"))


@pytest.fixture
def host(running_host):
    """An empty scene. The test fails if a slot or an observer raises, or if VTK reports an error."""
    running_host.reset()
    yield running_host
    assert not running_host.faults, "\n".join(running_host.faults)


@pytest.fixture
def logic(host):
    from MCMORadiogenomics import MCMORadiogenomicsLogic

    return MCMORadiogenomicsLogic()


@pytest.fixture
def screen(host):
    from host.screen import Screen

    opened = Screen(host, host.open_widget())
    opened.settle()
    yield opened
    host.close_widget(opened.widget)


@pytest.fixture
def kidney(host, data):
    """A real tumour, loaded as a user would load it."""
    import slicer

    folder = data / "ct" / "kidney" / "case0"
    image, mask = folder / "arterial.nii.gz", folder / "Segmentation.seg.nrrd"
    volume = slicer.util.loadVolume(image, {"name": "arterial"})
    segmentation = slicer.util.loadSegmentation(mask, {"name": "Segmentation"})
    return SimpleNamespace(
        image=image, mask=mask, volume=volume, segmentation=segmentation, nodes=(volume, segmentation)
    )


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A small synthetic cohort, its feature table, and a quick model with its study record."""
    import mcmo
    from mcmo.cohort import extract_cohort
    from mcmo.model import record_path
    from mcmo.samples import write_cohort

    folder = tmp_path_factory.mktemp("trained")
    files = SimpleNamespace(
        cohort=write_cohort(folder, cases=40), table=folder / "features.csv", model=folder / "model.json"
    )
    extract_cohort(files.cohort, files.table, settings=mcmo.FeatureSettings())
    quick = mcmo.MCMOClassifier(population=4, generations=1)
    model = mcmo.train(files.table, ["VHL", "PBRM1"], classifier=quick, record=record_path(files.model))
    model.save(files.model)
    return files


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    """Starting workers would outlast these small jobs."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
