"""What holds for a dataset as a whole."""

import random
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcmo.base.errors import InputError
from mcmo.dataset import load_dataset
from mcmo.features.settings import FeatureSettings
from support.datasets import flow


def assert_same(first, second):
    for name in {field.name for field in fields(first)} - {"columns", "join"}:
        np.testing.assert_equal(getattr(first, name), getattr(second, name), name)
    pd.testing.assert_frame_equal(first.columns, second.columns)


def test_declared_settings_that_cannot_give_the_features_are_refused():
    frame = pd.DataFrame({"case_id": ["a"], "VHL": 1, "original_glcm_Idm": 0.5})
    with pytest.raises(InputError, match="do not give the feature original_glcm_Idm"):
        load_dataset(frame, settings=FeatureSettings(bin_width=25))


def test_one_synthetic_row_marks_the_dataset(table):
    assert load_dataset(table("case_id,VHL,mcmo_synthetic", "a,1,", "b,0,yes")).synthetic
    assert not load_dataset(table("case_id,VHL,mcmo_synthetic", "a,1,")).synthetic


@given(st.integers(0, 2**32))
def test_the_order_of_rows_and_columns_changes_nothing(seed):
    rng = random.Random(seed)
    rows = [
        {
            "case_id": f"P{n}",
            "phase": rng.choice([phase, phase.title()]),
            "reader": reader,
            "split": ["train", "test"][n % 2],
            "exclude_reason": "motion" * (n and rng.random() < 0.2),
            "site": rng.choice(["Bern", "bern", "Graz"]),
            "size": rng.random(),
            "VHL": n % 2,
            **{name: rng.random() for name in ("texture_energy", "geometry_volume", "original_glcm_Idm")},
        }
        for n in range(6)
        for phase in ("early", "late")
        for reader in rng.choice([["A"], ["A", "A"], ["B"], ["A", "B", "mcmo:grown"]])
    ]
    table = pd.DataFrame(rows)
    labels = pd.DataFrame({"patient_id": [f"P{n}" for n in range(7)], "BAP1": rng.choices([0, 1, None], k=7)})
    labels["age"] = rng.sample(range(40, 90), 7)

    def shuffled(frame):
        return frame.sample(frac=1, random_state=seed % 99).sample(frac=1, axis=1, random_state=seed % 98)

    options = {"phase": "late", "clinical": "age", "group": "site"}
    first = load_dataset(table, labels=labels, **options)
    second = load_dataset(shuffled(table), labels=shuffled(labels), **options)
    assert_same(first, second)
    assert first.join == second.join
    assert len(first.case_ids) + sum(count for _, count in flow(first)) == first.rows_read == len(table)


def test_the_real_kidney_table_equals_what_pandas_reads(data):
    path = data / "tables" / "ccrcc.csv.gz"
    frame = pd.read_csv(path, dtype=str)
    dataset = load_dataset(path)
    expected = frame.set_index("case_id").loc[list(dataset.case_ids)]
    assert dataset.values.shape == (203, 100)
    np.testing.assert_array_equal(dataset.values, expected[list(dataset.feature_names)].map(float))
    np.testing.assert_array_equal(dataset.labels["VHL"], expected.VHL.map(float))
    assert [report.mutant for report in dataset.join.values()] == [105, 53, 21]
    assert_same(load_dataset(frame), dataset)


@pytest.mark.parametrize("name", ["Arita2018", "Wang2024", "Zhang2024B", "Head-Neck-Radiomics-HN1"])
def test_a_real_benchmark_table_keeps_every_feature_and_its_label(data, name):
    path = data / "tables" / "benchmark" / f"{name}.csv.gz"
    frame, dataset = pd.read_csv(path), load_dataset(path)
    assert set(dataset.feature_names) == set(map(str.strip, frame)) - {"case_id", "label"}
    assert dataset.labels["label"].sum() == frame.label.sum()


def test_notes_name_files_without_their_folders(tmp_path):
    folder = tmp_path / "named after a patient"
    folder.mkdir()
    (folder / "table.csv").write_text("case_id,VHL,f\na,1,0.5\nb,0,0.7\nTotal,1,1.2\n")
    notes = load_dataset(folder / "table.csv").notes
    assert notes == ("Row 4 of table.csv is a summary (Total), and was left out.",)
