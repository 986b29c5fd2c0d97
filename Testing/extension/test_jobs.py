"""However a job ends, it leaves no process, no temporary file and no damaged output."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import slicer

import mcmo


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            living += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return living


def family_of(process, scratch):
    """Only what this test's job started: other tests leave workers of their own."""
    family = []
    for child in alive(process.children(recursive=True)):
        with suppress(psutil.Error):
            family += [child] * child.environ().get("TMPDIR", "").startswith(str(scratch))
    return family


def command_of(process):
    with suppress(psutil.Error):  # libraries start short-lived helpers
        return " ".join(process.cmdline())
    return ""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def training(screen, host, trained, tmp_path, scratch, monkeypatch):
    """A search that would take hours, on two worker processes, over an earlier model file."""
    model = Path(shutil.copy(trained.model, tmp_path))
    screen.section("Cohort").browse("Features", trained.table)
    train = screen.section("Train")
    train.section("Advanced").spin("Generations", 10_000)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    train.click("Train...", model, wait=False)
    host.wait_until(lambda: "Starting training" not in train.text)
    assert screen.widget.panel.session.busyWith, train.text
    host.wait_until(lambda: any("popen_loky" in command_of(p) for p in family_of(psutil.Process(), scratch)))
    family = family_of(psutil.Process(), scratch)
    yield train, next(process for process in family if " -m mcmo " in command_of(process))
    host.wait_until(lambda: not alive(family), seconds=20)
    assert not list(scratch.iterdir())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.json", "scratch"]
    assert model.read_bytes() == trained.model.read_bytes()


def test_cancel_stops_everything(screen, training):
    train, _ = training
    assert "Wait until training has finished" in train.why_disabled("Train...")
    assert "Wait until training has finished" in screen.why_disabled("Try the demonstration")
    train.click("Cancel")
    assert "Cancelled." in train.text
    assert train.button("Train...").isEnabled()


def test_a_crash_of_the_child_is_a_sentence(training, tmp_path):
    train, child = training
    (tmp_path / f".draft-{child.pid}-half-written-model.json").touch()
    child.kill()
    train.settle()
    assert "stopped unexpectedly" in train.text


def test_closing_slicer_stops_everything(screen, training):
    screen.widget.cleanup()
    assert not alive([training[1]])


def test_a_crash_of_slicer_stops_everything(host, trained, tmp_path, scratch):
    """All that the child then sees is that its standard input closes."""
    command = [
        "train",
        trained.table,
        "-o",
        tmp_path / "model.json",
        "--generations=10000",
        "--progress=lines",
    ]
    environment = os.environ | {"PYTHONPATH": str(Path(mcmo.__file__).parents[1])}
    supervisor = [sys.executable, "-m", "MCMORadiogenomicsLib.jobs.supervisor", *command]
    with subprocess.Popen(
        supervisor, stdin=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
    ) as process:
        process.stderr.readline()
        family = family_of(psutil.Process(), scratch)
        process.stderr.close()
        process.stdin.close()
    assert len(family) >= 2
    assert not alive(family)
    assert list(tmp_path.rglob("*")) == [scratch]


@pytest.mark.parametrize("mishap", ["node deleted", "scene closed"])
def test_a_run_finishes_whatever_happens_to_the_scene(screen, kidney, trained, tmp_path, mishap):
    screen.section("Cohort").browse("Features", trained.table)
    train = screen.section("Train")
    train.tick_only("Predict", "VHL")
    train.section("Advanced").spin("Population", 4)
    train.click("Train...", tmp_path / "model.json", wait=False)
    if mishap == "scene closed":
        slicer.mrmlScene.Clear()
    else:
        for node in (kidney.volume, screen.widget.logic.getParameterNode()):
            slicer.mrmlScene.RemoveNode(node)
    screen.settle()
    assert screen.value("Model") == str(tmp_path / "model.json")
    assert "Choose the CT" in screen.why_disabled("Predict")
    assert screen.section("Validation").tables()


def test_a_refusal_arrives_as_the_engines_own_sentence(logic, tmp_path):
    with pytest.raises(mcmo.InputError, match=r"^Cannot read the model file .*données 表\.json"):
        logic.run("predict", tmp_path / "données 表.json", "ct.nrrd", "mask.nrrd")


@pytest.mark.skipif(os.name == "nt", reason="The broken launcher is a Unix script.")
def test_a_launcher_that_cannot_start_is_a_sentence(logic, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(mcmo.InputError, match="not found"):
        logic.run("check")
    (launcher := tmp_path / "PythonSlicer").write_text("#!/no/such/interpreter\n")
    launcher.chmod(0o755)
    with pytest.raises(mcmo.InputError, match="could not be started"):
        logic.run("check")


def test_time_left_follows_the_pace_so_far(host):
    from MCMORadiogenomicsLib.controls.status import timeLeft

    assert timeLeft(0.2, 1, 10) == timeLeft(30, 0, 10) == timeLeft(30, 10, 10) == ""
    assert timeLeft(10, 5, 20) == "about 30 s left"
    assert timeLeft(60, 1, 21) == "about 20 min left"


def test_a_download_shows_its_size_licence_and_citation_and_waits_for_a_yes(
    screen, host, tmp_path, monkeypatch
):
    from mcmo.samples.catalogue import COLLECTIONS
    from MCMORadiogenomicsLib.jobs.job import Outcome
    from MCMORadiogenomicsLib.panels.cohort import download

    assert download.COLLECTIONS.keys() == COLLECTIONS.keys()
    session, commands = screen.widget.panel.session, []
    start = session.startJob

    def start_all_but_the_transfer(arguments, on_finished, on_progress=None):
        commands.append(arguments)
        if "--dry-run" in arguments and len(commands) == 1:
            return start(arguments, on_finished, on_progress)
        result = {"summary": "", "cohort_list": str(tmp_path / "cohort.csv"), "cases": 3, "failures": []}
        on_finished(Outcome(result))
        return SimpleNamespace(outcome=Outcome(result))

    monkeypatch.setattr(session, "startJob", start_all_but_the_transfer)
    public = screen.section("Cohort").section("Public cohorts")
    host.user.agrees = False
    public.click("Download...", tmp_path)
    assert all(words in host.user.questions[0] for words in ("TCGA-KIRC", " GB ", "CC BY", "doi"))
    assert "Nothing was downloaded" in public.text
    assert len(commands) == 1
    assert not list(tmp_path.iterdir())

    host.user.agrees = True
    public.click("Download...", tmp_path)
    assert commands[-1] == ["fetch", "tcga-kirc", str(tmp_path), "--yes"]
    assert screen.value("Cases") == str(tmp_path / "cohort.csv")
