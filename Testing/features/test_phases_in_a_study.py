"""From scans to a prediction, for a label that only the change between two phases shows."""

import json

import numpy as np
import pandas as pd
import pytest

import mcmo
from support.phantom import CENTRE_MM, as_image, ball, saved
from support.studies import QUICK, quick

PATIENTS = 48
BREATH_MM = (3.2, -2.4, 6.0)


def write_patient(folder, name, level, washes_out, seed):
    """Tumours differ far more in their level of enhancement than in the 24 HU that they gain or lose."""
    rng = np.random.default_rng(seed)
    radius, half_change = rng.uniform(8, 11), 12 if washes_out else -12
    phases = {
        "arterial": (level + half_change, CENTRE_MM),
        "venous": (level - half_change, np.add(CENTRE_MM, BREATH_MM)),
    }
    files = {}
    for phase, (hu, centre) in phases.items():
        tumour = ball(radius, centre)
        values = np.rint(np.where(tumour, hu, -80) + rng.normal(0, 15, tumour.shape)).astype(np.int16)
        image = saved(as_image(values), folder / f"{name}-{phase}.nrrd")
        files[phase] = image, saved(as_image(tumour), folder / f"{name}-{phase}-mask.nrrd")
    return files


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phases")
    rows = []
    for number, level in enumerate(np.linspace(60, 240, PATIENTS)):
        name, label = f"P{number:02}", number % 2
        for phase, (image, mask) in write_patient(folder, name, level, label, seed=number).items():
            rows.append({"case_id": name, "phase": phase, "image": image, "mask": mask, "VHL": label})
    pd.DataFrame(rows).to_csv(folder / "cohort.csv", index=False)
    mcmo.extract_cohort(folder / "cohort.csv", folder / "features.csv", n_jobs=1)
    return folder / "features.csv"


@pytest.fixture(scope="module")
def model(table):
    trained = mcmo.train(table, ["VHL"], phase="arterial,venous", classifier=quick())
    trained.save(table.with_name("model.json"))
    return table.with_name("model.json")


@pytest.mark.parametrize(
    ("phase", "found"), [("arterial,venous", True), ("arterial", False), ("venous", False)]
)
def test_two_phases_find_what_neither_shows_alone(table, run_mcmo, phase, found):
    finished = run_mcmo("evaluate", table, "--gene", "VHL", "--phase", phase, "--json", *QUICK)
    result = json.loads(finished.out)["VHL"]
    assert result["beats_chance"] is found
    assert result["patients"] == PATIENTS


@pytest.mark.parametrize(("washes_out", "call"), [(True, "positive"), (False, "negative")])
def test_the_model_predicts_from_two_scans_and_one_outline(model, run_mcmo, tmp_path, washes_out, call):
    (arterial, mask), (venous, venous_mask) = write_patient(
        tmp_path, "new", 150, washes_out, seed=99
    ).values()
    loaded, scans = mcmo.load_model(model), {"arterial": arterial, "venous": venous}
    carried = loaded.predict_case(scans, mask)["VHL"]
    drawn_twice = loaded.predict_case(scans, {"arterial": mask, "venous": venous_mask})["VHL"]
    assert carried.call == drawn_twice.call == call
    assert carried.probability == pytest.approx(drawn_twice.probability, abs=0.05)

    finished = run_mcmo(
        "predict", model, arterial, mask, "--phase", "arterial", "--scan", "venous", venous, "--json"
    )
    assert json.loads(finished.out)[0]["probability"] == pytest.approx(carried.probability)


def test_the_model_refuses_one_scan(model, tmp_path):
    image, mask = write_patient(tmp_path, "new", 150, True, seed=99)["arterial"]
    with pytest.raises(mcmo.InputError, match="venous"):
        mcmo.load_model(model).predict_case(image, mask)
