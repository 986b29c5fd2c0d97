import base64
import csv
import io
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import mcmo
from mcmo.model.table import predict_table
from mcmo.report import sections
from mcmo.report.case_pages import CasePage
from mcmo.report.case_report import write_case_pages
from support.studies import quick, simulated_table

SCRIPT = "<script>alert(1)</script>"
LABEL, FEATURE, SITE = f"../{SCRIPT}", f"$x^{{$ {SCRIPT}", '=HYPERLINK("x")'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href", "srcset")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def hostile():
    table = simulated_table(40, prefix="=1+1").rename(columns={"VHL": LABEL, "texture_contrast": FEATURE})
    return table.assign(site=[SITE, SCRIPT] * 20, split=["train"] * 30 + ["test"] * 10)


@pytest.fixture(scope="module")
def trained(hostile, tmp_path_factory):
    record = tmp_path_factory.mktemp("record") / "study.json"
    options = {"features": [FEATURE, "intensity_mean"], "by": "site", "permutations": 2, "name": SCRIPT}
    model = mcmo.train(hostile, LABEL, classifier=quick(random_state=7), record=record, **options)
    return model, mcmo.evaluate(study=record)


def test_the_study_page_fetches_nothing_and_keeps_hostile_names_as_text(trained, tmp_path):
    mcmo.write_report(trained[1], tmp_path / "study.html")
    page = Page(tmp_path / "study.html")
    assert not page.tags & {"script", "link", "iframe", "object"}
    assert all(text in page.text for text in (LABEL, FEATURE, SITE))
    assert "=1+1" not in page.text
    pictures = [address for address in page.addresses if not address.startswith("#")]
    assert len(pictures) == 11
    drawings = [
        ElementTree.fromstring(base64.b64decode(a.removeprefix("data:image/svg+xml;base64,")))
        for a in pictures
    ]
    assert any(FEATURE[:14] in "".join(drawing.itertext()) for drawing in drawings)


def test_the_page_leads_with_the_verdict_and_states_the_settings_really_used(trained, tmp_path):
    mcmo.write_report(trained[1], tmp_path / "study.html")
    text = Page(tmp_path / "study.html").text
    assert text.index(f"The model for {LABEL}") < text.index("Performance") < text.index("Methods")
    for phrase in (
        "4 solutions and 1 generation",
        "seed 7",
        "4 rounds of stratified 5-fold",
        "up to 2 shuffles",
        "CLEAR",
    ):
        assert phrase in text
    assert "ComBat" not in text


def test_the_case_page_keeps_hostile_names_as_text(trained, hostile, tmp_path):
    cases, _ = predict_table(trained[0], hostile[:1].assign(case_id=f"<img src=x>{SCRIPT}"))
    write_case_pages(trained[0], [CasePage(case) for case in cases], tmp_path / "case.html")
    page = Page(tmp_path / "case.html")
    assert not page.tags & {"script", "img"}
    assert f"<img src=x>{SCRIPT}" in page.text


def test_exported_predictions_give_back_the_auc_and_no_cell_is_a_formula(trained, tmp_path):
    mcmo.export_study(trained[1], tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    for path in (tmp_path / "out").glob("*.csv"):
        cells = [
            cell for row in csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig"))) for cell in row
        ]
        assert not any(cell.startswith("=") for cell in cells), path.name
    held_out = pd.read_csv(tmp_path / "out/held-out-predictions.csv")
    for name, result in (
        ("cross-validation", trained[1][LABEL].validation),
        ("test", trained[1][LABEL].test),
    ):
        folds = held_out[held_out["set"] == name].groupby(["round", "fold"])
        aucs = [roc_auc_score(fold["label"], fold["score"]) for _, fold in folds]
        assert np.mean(aucs) == pytest.approx(result.metrics["auc"].mean)


def test_an_export_does_not_replace_the_table_that_it_came_from(tmp_path):
    simulated_table(40).to_csv(table := tmp_path / "VHL-features.csv", index=False)
    study = mcmo.evaluate(table, "VHL", classifier=quick())
    with pytest.raises(mcmo.InputError, match=r"VHL-features\.csv is also an input"):
        mcmo.export_study(study, tmp_path)
    assert list(tmp_path.iterdir()) == [table]


def test_the_table_of_characteristics_has_each_class_in_its_own_column(tmp_path):
    table = simulated_table(40)
    table["age"] = 40 + 30 * table["VHL"] + np.arange(40) % 9
    table["sex"] = np.where((table["VHL"] == 1) | (np.arange(40) % 4 == 0), "F", "M")
    mcmo.export_study(mcmo.evaluate(table, "VHL", classifier=quick()), tmp_path)
    exported = pd.read_csv(tmp_path / "VHL-characteristics.csv", index_col="Level")
    for label, column in ((1, "Mutant (n = 16)"), (0, "Wild type (n = 24)")):
        side = table[table["VHL"] == label]
        assert exported.loc["median (quartiles)", f"{column} median"] == side["age"].median()
        assert exported.loc["F", f"{column} count"] == (side["sex"] == "F").sum()


def test_a_section_is_added_by_its_module_alone(trained, tmp_path, monkeypatch):
    (tmp_path / "extra.py").write_text(
        "from mcmo.report.section import Section\n"
        "class Extra(Section):\n"
        "    title, place = 'Further matters', 70\n"
        "    def parts(self): return ['A paragraph of its own.']\n"
        "    def methods(self): return 'A sentence for the methods.'\n"
    )
    monkeypatch.setattr(sections, "__path__", [*sections.__path__, str(tmp_path)])
    mcmo.write_report(trained[1], tmp_path / "study.html")
    text = Page(tmp_path / "study.html").text
    assert (
        text.index("Further matters")
        < text.index("A paragraph of")
        < text.index("A sentence for the methods")
    )
