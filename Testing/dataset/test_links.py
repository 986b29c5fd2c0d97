import numpy as np
import pandas as pd
import pytest

from mcmo.base import InputError
from mcmo.dataset import likeness, load_dataset
from support.tables import noise, twice

SURNAMES = [f"{a}{b}{c}" for a in "KLMNP" for b in ("ar", "el", "iv", "os") for c in ("a", "en", "ic")]


def patients(dataset):
    return len(set(dataset.patient_ids))


def folds(dataset):
    return len(set(dataset.fold_groups))


def repeated(rows_of_each, spread=0.9):
    """Sixty patients, each with this many rows, too unlike to be taken for copies; and whose each row is."""
    table = noise(60)
    whose = np.repeat(np.arange(60), rows_of_each)
    rows = table.iloc[whose].reset_index(drop=True).assign(case_id=[f"R{n:03}" for n in range(len(whose))])
    features = rows.columns[2:]
    rows[features] += spread * np.random.default_rng(1).normal(size=rows[features].shape)
    return rows, whose


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("PID", "H{:05}".format),
        ("患者", "P{}".format),
        ("HospitalID", lambda n: 7781200 + 977 * n),
        ("Nummer", lambda n: n + 1),
        ("Akte", "{:04}".format),
        ("Wer", lambda n: f"{SURNAMES[n]}, {SURNAMES[-n]}"),
        ("Bild", "D:\\scans\\{}\\ct.nii.gz".format),
        ("uid", "1.2.840.113619.2.{}".format),
        ("INFO_PatientName", SURNAMES.__getitem__),
        ("mcmo_scan", "a{}".format),
    ],
)
def test_rows_that_share_an_id_or_an_image_are_one_patient(name, spell):
    table, whose = repeated(np.tile([1, 2, 3], 20))
    table[name] = list(map(spell, whose))
    dataset = load_dataset(table)
    assert pd.factorize(np.array(dataset.patient_ids))[0].tolist() == whose.tolist()
    assert dataset.roles[name] == "id"


def test_many_small_sites_are_not_patients():
    dataset = load_dataset(noise().assign(**{"Site ID": [f"S{n % 50:03}" for n in range(120)]}))
    assert (patients(dataset), dataset.roles["Site ID"]) == (120, "site or scanner")


def test_an_id_in_a_label_sheet_links_rows_and_guards_the_split():
    table, whose = repeated(2)
    sheet = table[["case_id", "VHL"]].assign(Patient=[f"H{n:05}" for n in whose])
    assert patients(load_dataset(table.drop(columns="VHL"), labels=sheet)) == 60
    with pytest.raises(InputError, match="in both the training and the test set"):
        load_dataset(table.assign(split=["train", "test"] * 60), labels=sheet)


def test_a_placeholder_links_no_one():
    ids = ["ANON000"] * 30 + [f"H{n // 2:05}" for n in range(90)]
    assert patients(load_dataset(noise().assign(MRN=ids))) == 75


def test_a_column_that_the_user_declares_is_no_id():
    table = noise().assign(plate=[f"PL{n // 2:04}" for n in range(120)])
    assert (patients(load_dataset(table)), patients(load_dataset(table, columns="plate"))) == (60, 120)


def test_columns_that_repeat_by_chance_link_nothing():
    random = np.random.default_rng(2)
    days = pd.Timestamp("2019-01-01") + pd.to_timedelta(random.integers(0, 300, 120), "D")
    columns = {
        "yaş": random.integers(30, 90, 120),
        "kilo": random.normal(80, 12, 120).round(1),
        "Tag": days.strftime("%d.%m.%Y"),
        "jour": days.strftime("%Y%m%d"),
        "mois": days.strftime("%b-%y"),
        "Thrombozyten": random.integers(150, 400, 120) * 1000,
        "Länge": [f"{n} mm" for n in random.integers(10, 99, 120)],
        "RR": [f"{n}/80" for n in random.integers(100, 180, 120)],
        "Ort": [f"S{n % 20:02}" for n in range(120)],
        "Protein": [f"H{n}N" for n in random.integers(60, 200, 120)],
        "Unnamed: 0": np.tile(np.arange(60), 2),
    }
    dataset = load_dataset(noise().assign(**columns))
    assert (patients(dataset), folds(dataset)) == (120, 120)


def test_a_value_that_each_phase_repeats_does_not_link_patients():
    table = twice(noise(60), 1).assign(patient_id=np.tile(np.arange(60), 2), phase=["a"] * 60 + ["b"] * 60)
    table["Tage"] = np.tile([500, 500, *range(600, 6400, 100)], 2)
    assert patients(load_dataset(table, phase="a")) == 60


def test_a_link_that_may_be_chance_sets_the_folds_only():
    table, whose = repeated(np.tile([1, 2, 3], 20))
    table["Geburtstag"] = (pd.Timestamp("1950-01-01") + pd.to_timedelta(whose * 97, "D")).strftime("%d.%m.%Y")
    table.loc[1, "VHL"] = np.nan
    dataset = load_dataset(table)
    assert (patients(dataset), np.isnan(dataset.labels["VHL"]).sum()) == (120, 1)
    assert dataset.fold_groups.tolist() == whose.tolist()


@pytest.mark.parametrize("spread", [0.02, 0.25])
def test_near_copies_share_a_fold_and_no_more(spread):
    dataset = load_dataset(twice(noise(60), spread))
    assert patients(dataset) == 120
    assert dataset.fold_groups.tolist() == list(range(60)) * 2
    assert "nearly the same features" in dataset.notes[0]


def test_a_table_that_is_all_pairs_is_seen_to_be_so_through_more_noise():
    groups = load_dataset(twice(noise(60), 0.4)).fold_groups
    assert (groups[:60] == groups[60:]).mean() > 0.9


def test_a_near_copy_across_the_split_is_marked_and_not_refused():
    table = twice(noise(60), 0.02)[:62].assign(split=["train"] * 50 + ["test"] * 12)
    dataset = load_dataset(table)
    assert np.flatnonzero(dataset.tied_to_training).tolist() == [60, 61]
    assert "2 test cases may be related" in dataset.notes[0]


def test_a_test_set_does_not_change_which_training_rows_are_linked():
    table = twice(noise(40), 0.45).assign(split="train")
    test_rows = noise(300)[100:].assign(split="test")
    alone, beside = load_dataset(table), load_dataset(pd.concat([table, test_rows], ignore_index=True))
    assert 40 < folds(alone) < 80
    assert pd.factorize(beside.fold_groups[~beside.is_test])[0].tolist() == alone.fold_groups.tolist()


def test_a_table_too_long_to_compare_whole_is_searched_in_parts(monkeypatch):
    monkeypatch.setattr(likeness, "_ROWS_AT_ONCE", 250)
    groups = load_dataset(twice(noise(400), 0.05)).fold_groups
    assert groups.tolist() == list(range(400)) * 2


def test_few_real_patients_are_taken_for_copies(data):
    dataset = load_dataset(data / "tables" / "benchmark" / "kidney-clear-cell.csv.gz")
    assert folds(dataset) > 0.98 * patients(dataset)
