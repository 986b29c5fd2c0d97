"""An output replaces only a file of its own kind, and the terminal gets messages and plain text."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mcmo
from mcmo.study import Study
from support.studies import simulated_table

STORED = Path(__file__).parents[1] / "formats/version1"
TRAIN = ("train", "table.csv", "--gene", "VHL", "--population", 2, "--generations", 0, "--jobs", 1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulated_table(30).to_csv("table.csv", index=False)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("labels.csv", (*TRAIN, "-o", "labels.csv")),
        ("m.study.json", (*TRAIN, "-o", "m.json")),
        ("notes.html", (*TRAIN, "-o", "m.json", "--report", "notes.html")),
        ("notes.json", ("evaluate", "table.csv", "--record", "notes.json")),
        ("out/flow.csv", ("evaluate", "--study", STORED / "robust.study.json", "--export", "out")),
        ("out/roc.png", ("evaluate", "--study", STORED / "robust.study.json", "--export", "out")),
    ],
)
def test_a_file_of_another_kind_is_never_replaced(run_mcmo, folder, name, words):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("case_id,VHL\nC1,1\n")
    finished = run_mcmo(*words)
    assert (finished.status, Path(name).read_text()) == (2, "case_id,VHL\nC1,1\n")
    assert f"{Path(name)} exists, and is not" in finished.err
    assert {path.name for path in folder.rglob("*.*")} == {"table.csv", Path(name).name}


def test_a_model_and_a_record_do_not_replace_each_other_in_the_library_either():
    model, study = mcmo.load_model(STORED / "robust.json"), mcmo.evaluate(study=STORED / "robust.study.json")
    model.save("model.json")
    study.save("record.json")
    for save in (
        lambda: model.save("record.json"),
        lambda: study.save("model.json"),
        lambda: mcmo.write_report(study, "model.json"),
    ):
        with pytest.raises(mcmo.InputError, match="exists, and is not"):
            save()


def test_a_failed_save_leaves_the_earlier_pair_and_a_mixed_pair_is_noticed(run_mcmo, folder, monkeypatch):
    assert run_mcmo(*TRAIN, "-o", "m.json").status == 0
    before = {path.name: path.read_bytes() for path in folder.iterdir()}

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    for kind in (Study, mcmo.Model):
        with monkeypatch.context() as patch:
            patch.setattr(kind, "save", full_disk)
            assert "No space left" in run_mcmo(*TRAIN, "-o", "m.json", "--seed", 1).err
        assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    assert "not the one that it describes" not in run_mcmo("evaluate", "--study", "m.study.json").err
    shutil.copy(STORED / "robust.json", "m.json")
    assert "not the one that it describes" in run_mcmo("evaluate", "--study", "m.study.json").err


def test_a_paper_model_is_called_private(run_mcmo):
    finished = run_mcmo(*TRAIN, "--preset", "paper", "-o", "m.json")
    assert "It is private" in finished.err
    assert "private" not in run_mcmo(*TRAIN, "-o", "m.json").err


@pytest.mark.parametrize(
    "words",
    [
        (*TRAIN, "-o", "m" * 300),
        ("check", "t" * 300),
        ("demo", "d" * 300),
        ("predict", "m" * 300, "--table", "table.csv"),
    ],
)
def test_an_over_long_name_gets_a_message(run_mcmo, words):
    finished = run_mcmo(*words)
    assert (finished.status, len(finished.err.splitlines())) == (2, 1)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows limits a whole path to about this length")
def test_the_longest_name_that_the_disk_takes_is_written(run_mcmo):
    assert run_mcmo(*TRAIN, "-o", "m" * 240 + ".json").status == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_gets_a_message():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "mcmo", "check", "table.csv"]
        finished = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert finished.returncode == 2
    assert (
        finished.stderr.splitlines()[-1]
        == "mcmo: error: Cannot write to standard output: No space left on device."
    )


def test_control_codes_in_users_text_do_not_reach_the_terminal(run_mcmo):
    name = "si\x1b]0;x\x07\x9b2J\u202ete"
    simulated_table(30).assign(**{name: ["a\x1b[31m", "b\x08"] * 15}).to_csv("table.csv", index=False)
    for words in (
        ("check", "table.csv"),
        ("evaluate", *TRAIN[1:], "--by", name),
        ("check", "table.csv", "--gene", "\x1b[2J"),
    ):
        finished = run_mcmo(*words)
        printed = finished.out + finished.err
        assert "\\x1b" in printed
        assert printed.replace("\n", "").isprintable()
