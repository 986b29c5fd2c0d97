"""Predicting from scans: the lesion, the kidney, several phases, the case report and the outputs."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

import mcmo
from mcmo.model import load_regions
from support.kidney import Ball, scan
from support.studies import FEATURES, quick, simulated_table

TUMOUR = Ball((22, 0, 0), 12, 120)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One patient, who lay 6.4 mm further along x for the venous scan, and a model of both phases."""
    folder = tmp_path_factory.mktemp("phases")
    arterial, labels = scan(TUMOUR, slice_mm=2)
    venous, moved = scan(Ball(TUMOUR.centre, 12, 80), slice_mm=2, seed=1)
    for image in (venous, moved):
        image.SetOrigin(np.add(image.GetOrigin(), (6.4, 0, 0)).tolist())
    labels[5:12, 5:12, 5:9] = 2
    for name, image in {"arterial": arterial, "mask": labels, "venous": venous, "moved": moved}.items():
        sitk.WriteImage(image, folder / f"{name}.nrrd")

    table = simulated_table(40).assign(phase="arterial")
    washed_out = table["intensity_mean"] - 40 * table["VHL"] + np.random.default_rng(0).normal(0, 5, 40)
    both = pd.concat([table, table.assign(phase="venous", intensity_mean=washed_out)])
    options = {"settings": mcmo.FeatureSettings(), "classifier": quick(generations=0)}
    mcmo.train(both, "VHL", phase="arterial,venous", **options).save(folder / "two.json")
    mcmo.train(table, "VHL", **options).save(folder / "one.json")
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def measured(ct, mask, **choice):
    features = mcmo.extract_features(ct, mask, 2, **choice)
    return {"case_id": "P", **{name: features[name] for name in FEATURES}}


def scores(finished):
    return [record["score"] for record in json.loads(finished.out)]


def test_two_phases_give_one_score_from_the_library_the_shell_a_list_and_a_table(run_mcmo):
    model = mcmo.load_model("two.json")
    rows = [measured("arterial.nrrd", "mask.nrrd"), measured("venous.nrrd", "moved.nrrd")]
    (expected,) = model.predict_table(pd.DataFrame(rows).assign(phase=model.phases))["score"]

    images, masks = (
        {"Venous": "venous.nrrd", "arterial": "arterial.nrrd"},
        {"arterial": "mask.nrrd", "venous": "moved.nrrd"},
    )
    prediction = model.predict_case(images, masks, 2)["VHL"]
    assert prediction.score == pytest.approx(expected)
    assert len(prediction.contour_scores) == 6

    words = "predict two.json arterial.nrrd mask.nrrd --segment 2 --phase arterial --json"
    assert scores(run_mcmo(*words.split(), "--scan", "venous", "venous.nrrd", "moved.nrrd")) == [
        prediction.score
    ]

    listed = {"case_id": ["P", "Q", "P"], "phase": ["venous", "arterial", "arterial"], "segment": 2}
    files = {
        "image": ["venous.nrrd", "arterial.nrrd", "arterial.nrrd"],
        "mask": ["moved.nrrd", "mask.nrrd", "mask.nrrd"],
    }
    pd.DataFrame(listed | files).to_csv("list.csv", index=False)
    finished = run_mcmo("predict", "two.json", "--cohort", "list.csv", "--json", "--jobs", 1)
    assert (finished.status, scores(finished)) == (1, [prediction.score])
    assert "Failed: Q" in finished.err


def test_an_outline_is_carried_to_the_phase_that_has_none():
    model = mcmo.load_model("two.json")
    regions = load_regions(model, {"arterial": "arterial.nrrd", "venous": "venous.nrrd"}, "mask.nrrd", 2)
    result = model.predict_region(regions)
    assert result.features["intensity_mean@venous"] == pytest.approx(
        measured("venous.nrrd", "moved.nrrd")["intensity_mean"], abs=3
    )
    assert result.regions["venous"].carried_mm == pytest.approx([6.4, 0, 0], abs=1)
    assert result.region is result.regions["arterial"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("two.json arterial.nrrd mask.nrrd", "--phase arterial --scan venous CT"),
        ("two.json arterial.nrrd mask.nrrd --phase arterial --scan late venous.nrrd", "none is named venous"),
        ("two.json arterial.nrrd mask.nrrd --phase arterial --scan Arterial venous.nrrd", "same phase"),
        ("two.json arterial.nrrd mask.nrrd --phase arterial --scan venous", "its CT"),
        ("one.json arterial.nrrd mask.nrrd --scan venous venous.nrrd", "takes one scan"),
        ("one.json --table t.csv --lesion 2", "measured already"),
    ],
)
def test_scans_that_do_not_fit_the_model_are_refused(run_mcmo, words, cause):
    refused = run_mcmo("predict", *words.split())
    assert refused.status == 2
    assert cause in refused.err


def test_another_lesion_can_be_chosen(run_mcmo):
    model = mcmo.load_model("one.json")
    (expected,) = model.predict_table(pd.DataFrame([measured("arterial.nrrd", "mask.nrrd", lesion=2)]))[
        "score"
    ]
    largest, second = (
        model.predict_case("arterial.nrrd", "mask.nrrd", 2, lesion=n)["VHL"] for n in (None, 2)
    )
    assert largest.score != second.score == pytest.approx(expected)
    words = "predict one.json arterial.nrrd mask.nrrd --segment 2 --lesion 2 --json"
    assert scores(run_mcmo(*words.split())) == [second.score]


def test_the_case_report_draws_the_probability_and_gives_the_renal_measures(run_mcmo, folder):
    words = "predict one.json arterial.nrrd mask.nrrd --segment 2 --kidney 1 --report case.html --json"
    (record,) = json.loads(run_mcmo(*words.split()).out)
    page = (folder / "case.html").read_text(encoding="utf-8")
    assert f'class="filled" style="width: {100 * record["probability"]:.1f}%"' in page
    assert 'class="mark" style="left: 40.0%"' in page
    assert "<th>Longest axial diameter</th><td>24 mm</td>" in page
    assert "<th>Exophytic share</th>" in page

    model, driver = mcmo.load_model("one.json"), record["drivers"][0]
    typical = measured("arterial.nrrd", "mask.nrrd") | {driver["feature"]: driver["training_median"]}
    moved = record["probability"] - model.predict_table(pd.DataFrame([typical]))["probability"].item()
    assert f"{100 * moved:+.1f}" in re.findall(r'"number">([+-][\d.]+)</td>\s*<td class="side">', page)


def test_predictions_replace_only_predictions(run_mcmo, folder):
    simulated_table(3).to_csv("table.csv", index=False)
    simulated_table(4).to_csv("features.csv", index=False)
    before = {name: (folder / name).read_bytes() for name in ("features.csv", "two.json")}
    for flag in ("-o", "--report"):
        for name, content in before.items():
            assert run_mcmo("predict", "one.json", "--table", "table.csv", flag, name).status == 2
            assert (folder / name).read_bytes() == content
    for _ in range(2):
        outputs = ("-o", "predictions.csv", "--report", "rows.html")
        assert run_mcmo("predict", "one.json", "--table", "table.csv", *outputs).status == 0
    with pytest.raises(mcmo.InputError, match="not an mcmo model file"):
        mcmo.load_model("one.json").save("features.csv")
