import numpy as np
import pandas as pd
import pytest

from mcmo.base import InputError
from mcmo.dataset import load_dataset, pair_phases, read_feature_table

NAMES = ("intensity_mean@arterial", "intensity_mean@venous", "intensity_mean_change@arterial@venous")
TABLE = pd.DataFrame(
    [
        ("a2", "A", "venous", "R1", "soft", 1, "", 80),
        ("a1", "A", "arterial", "R1", "soft", "", "", 120),
        ("a1", "A", "arterial", "R2", "soft", "", "", 122),
        ("a2", "A", "venous", "R2", "soft", "", "", 81),
        ("a3", "A", "late", "R1", "soft", "", 61, 60),
        ("b1", "B", "arterial", "R1", "soft", 0, 50, 50),
        ("b2", "B", "venous", "R1", "sharp", 0, "", 70),
        ("c1", "C", "arterial", "R1", "soft", 1, "", 90),
        ("d1", "D", "arterial", "R1", "soft", 1, "", 90),
        ("d2", "D", "venous", "R1", "soft", 1, "", None),
    ],
    columns=["case_id", "patient_id", "phase", "reader", "kernel", "VHL", "age", "intensity_mean"],
)


def test_phases_lie_side_by_side_and_a_patient_who_lacks_one_is_counted():
    dataset = load_dataset(TABLE, phase="Venous, arterial", clinical="age")
    assert (dataset.phase, dataset.feature_names) == ("arterial,venous", NAMES)
    assert dataset.values.tolist() == [[120, 80, -40], [50, 70, 20]]
    assert (dataset.labels["VHL"].tolist(), dataset.clinical["age"].tolist()) == ([1, 0], [61, 50])
    np.testing.assert_equal(dataset.repeats[:, 0], [[122, 81, -41], [np.nan] * 3])
    assert list(dataset.columns["kernel (venous)"]) == ["soft", "sharp"]
    left_out = {entry.reason: entry.rows for entry in dataset.left_out}
    assert left_out["lacks a phase"] == 2
    assert sum(left_out.values()) + 2 == len(TABLE)


def test_a_models_features_are_made_again_from_a_row_per_phase():
    wanted = [NAMES[2], NAMES[0]]
    table = read_feature_table(TABLE, features=wanted)
    assert (table.case_ids, table.values.tolist()) == (("a1", "b1"), [[-40, 120], [20, 50]])
    assert (table.text("phase"), table.text("VHL")) == (["arterial,venous"] * 2, ["1", "0"])
    assert table.notes[-1].endswith("arterial, venous: c1, d1.")
    assert load_dataset(TABLE, features=wanted).values.tolist() == table.values.tolist()
    with pytest.raises(InputError, match="has the phases arterial, venous, which the model needs"):
        read_feature_table(TABLE.drop(columns="phase"), features=wanted)


def test_several_tumours_of_a_patient_pair_only_by_case_id():
    cases, phases = ["left", "right", "right", "left", "x", "y", "z"], "aavvavv"
    assert pair_phases(cases, "PPPPQQQ", list(phases), ["a", "v"]) == [(0, 3), (1, 2)]


def test_phases_that_no_patient_has_together_are_refused():
    with pytest.raises(InputError, match=r"No row.*lacks a phase"):
        load_dataset(TABLE[4:].reset_index(drop=True), phase="late,venous")
