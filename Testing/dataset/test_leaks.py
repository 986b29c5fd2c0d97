"""A label among the features, and one scan under two ids."""

import numpy as np
import pandas as pd
import pytest

from mcmo.base.errors import InputError
from mcmo.dataset import load_dataset
from support.datasets import noted


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(size=(24, 12))
    return pd.DataFrame(values).add_prefix("f").assign(label=[0, 1] * 12, case_id=np.arange(100, 124))


def test_an_ordinary_table_has_no_notes(frame):
    assert load_dataset(frame).notes == ()


def test_the_label_under_another_name_is_refused(frame):
    with pytest.raises(InputError, match="z repeats label in other numbers"):
        load_dataset(frame.assign(z=frame.label * 2.5 - 1.25))


def test_a_column_that_separates_the_classes_is_noted(frame):
    assert noted(load_dataset(frame.assign(z=frame.label * 100 + frame.f0)), "z alone nearly gives")


def test_one_scan_under_two_ids_is_one_patient(frame):
    dataset = load_dataset(pd.concat([frame, frame[:1].assign(case_id=200)]))
    assert noted(dataset, "one patient: 100 and 200")
    assert dataset.patient_ids == (*dataset.case_ids[:-1], "100")


def test_a_copy_brings_the_rest_of_its_patient_along(frame):
    patients = frame.assign(patient_id=frame.case_id // 2)
    copies = patients.iloc[[0, 2]].assign(case_id=[200, 201], patient_id=99)
    dataset = load_dataset(pd.concat([patients, copies]))
    joined = [case for case, who in zip(dataset.case_ids, dataset.patient_ids, strict=True) if who == "50"]
    assert joined == ["100", "101", "102", "103", "200", "201"]


def test_a_copy_of_a_training_case_cannot_test(frame):
    table = pd.concat([frame.assign(split="train"), frame[:1].assign(case_id=200, split="test")])
    with pytest.raises(InputError, match="100 and 200 have identical features"):
        load_dataset(table)
