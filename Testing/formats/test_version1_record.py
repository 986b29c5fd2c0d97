"""The study record that version 1 wrote. It must open whole in every release, so never remake it."""

import json
from pathlib import Path

import pandas as pd
import pytest

import mcmo
from mcmo.study import Characteristics, Search

STORED = Path(__file__).parent / "version1"
RECORD = STORED / "robust.study.json"


@pytest.fixture(params=["as released", "saved again"])
def study(request, tmp_path):
    if request.param == "as released":
        return mcmo.evaluate(study=RECORD)
    mcmo.evaluate(study=RECORD).save(tmp_path / "again.json")
    return mcmo.evaluate(study=tmp_path / "again.json")


def test_it_gives_the_figures_that_it_did(study):
    printed = pd.read_csv(STORED / "performance.csv", index_col=0)
    for column, result in (("VHL", study["VHL"].validation), ("VHL, test set", study["VHL"].test)):
        figures = [
            format(value, ".3f" if name == "brier" else ".2f") for name, value in result.metrics.items()
        ]
        assert [f"{result.cases} ({result.mutants})", *figures] == printed[column].tolist()[:-1]


def test_every_analysis_is_there(study, tmp_path):
    old, new = json.loads(RECORD.read_text())["content"]["evaluations"]["VHL"], study["VHL"]
    assert {name: rival.scores.ravel().tolist() for name, rival in new.rivals.items()} == {
        name: rival["scores"]["values"] for name, rival in old["rivals"].items()
    }
    assert vars(new.sites["site"].alone) == old["sites"]["site"]["alone"]
    assert (new.subgroups["sex"]["F"].cases, new.permutation.p_value) == (12, 1 / 3)
    assert new.finding(Search).weights.tolist() == old["selection"]["weights"]["values"]
    assert list(new.test_set.case_ids) == old["test_case_ids"]
    age, sex, _ = new.finding(Characteristics).columns
    assert age.quartiles[:2].tolist() == [[61, 65, 72], [43, 52, 65]]
    assert {level: counts.tolist() for level, counts in sex.counts.items()} == {"F": [8, 4], "M": [1, 5]}
    assert (study.options.clinical, study.options.harmonize, study.recipe.population) == (
        ("age", "sex"),
        "site",
        3,
    )
    mcmo.write_report(study, tmp_path / "study.html")
    assert "65 (61 to 72)" in (tmp_path / "study.html").read_text(encoding="utf-8")


def test_it_can_still_be_added_to():
    assert len(mcmo.evaluate(study=RECORD, permutations=1)["VHL"].permutation.shuffled_aucs) == 1
