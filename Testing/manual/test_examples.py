"""The manual's examples, run as they are written."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from mcmo.cli.main import parse
from support.studies import QUICK, page_text

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def commands(page, language):
    lines = "".join(blocks(page, language)).replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def test_the_scripting_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(ROOT / "docs/scripting.md", "python")), {})
    assert "0.74953" in capsys.readouterr().out
    assert Path("manuscript/VHL-roc.svg").exists()


def test_the_multicentre_example_finds_each_planted_effect(tmp_path, monkeypatch, run_mcmo):
    monkeypatch.chdir(tmp_path)
    for program, *words in commands(ROOT / "docs/cohort.md", "sh"):
        if program == "cd":
            monkeypatch.chdir(*words)
            continue
        searches = "--gene" in words
        finished = run_mcmo(*words, *(QUICK if searches else ("--jobs", 1)))
        assert finished.status == 0, finished.err

    bap1, pbrm1 = page_text("study.html").split("model for PBRM1", 1)
    assert "Imaging adds to the clinical variables" in bap1
    assert "Imaging is not shown to add to the clinical variables" in pbrm1
    assert (
        pd.read_csv("manuscript/site-effects.csv", index_col="Column").loc["scanner", "Features that differ"]
        >= 10
    )
    assert all(part in pbrm1 for part in ("median Dice", "Results by subgroup", "excluded: motion artefact"))
    low = pd.read_csv("manuscript/PBRM1-comparison.csv", index_col="Model")["AUC low"]
    assert low["Clinical variables alone"] > 0.5 > low["Image alone (MCMO)"]
    verdict = page_text("scanner.html").split("Performance")[0]
    assert "the label may depend on the scanner alone" in verdict


def test_commands_that_need_the_users_files_are_well_formed():
    lines = [line for page in PAGES for line in commands(page, "console")]
    ours = [words for program, *words in lines if program == "mcmo"]
    assert {words[0] for words in ours} >= {"extract", "check", "train", "predict", "fetch"}
    assert all(callable(parse(words).run) for words in ours)


def test_the_readmes_commands_exist():
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    named = [words[0] for program, *words in commands(ROOT / "README.md", "console") if program == "make"]
    assert {"demo", "test"} <= set(named) <= set(targets)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_manual_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_real_study_finds_grade_but_no_gain_over_size(data, tmp_path, monkeypatch, run_mcmo):
    monkeypatch.chdir(tmp_path)
    for name in ("renal_patients.csv", "renal_scans.csv.gz"):
        shutil.copy(data / "tables" / name, name)
    exec("\n".join(blocks(ROOT / "docs/cohort.md", "python")), {})
    for _, *words in commands(ROOT / "docs/cohort.md", "bash"):
        finished = run_mcmo(*words, "--json", *(QUICK if words[0] == "train" else ()))
        assert finished.status == 0, finished.err

    result = json.loads(finished.out)["grade"]
    test = result["test"]
    assert (result["patients"], test["patients"], result["survival"]["patients"]) == (206, 143, 161)
    assert (result["auc"]["mean"], test["auc"]["mean"]) == pytest.approx((0.73, 0.76), abs=0.025)
    assert [(part["beats_chance"], part["adds_to_size"]) for part in (result, test)] == [(True, False)] * 2
    assert {"lasso", "forest", "volume"} <= set(test["comparisons"])
    assert result["survival"]["hazard_ratio"]["low"] > 1 > result["survival"]["adjusted_hazard_ratio"]["low"]
    assert "Every test patient came from a collection that training did not have" in page_text("grade.html")
    assert Image.open("manuscript/grade-survival.png").info["dpi"] == pytest.approx((300, 300), abs=0.1)
