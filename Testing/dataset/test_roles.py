import numpy as np
import pandas as pd
import pytest

from mcmo.base import InputError
from mcmo.cohort import Role, role_by_name
from mcmo.dataset import load_dataset
from support.tables import noise, plain

PLAIN = [f"f{n}" for n in range(20)]
NAMES = {
    Role.PATIENT: "Age, years;tumourGrade;pT;Tumor_Size_cm;OS.time;Tumor_Site;Weight (kg);PATH_T_STAGE",
    Role.SITE: "Site ID;TISSUE_SOURCE_SITE;scanner age;machine age;batch size;OS version;tumor_site_hospital",
    Role.SCAN: "phase;slice_thickness_mm;Matrix size;image_voxel_size_z;PARAMS_BinSize;reader",
    Role.OUTCOME: "BAP1;SETD2 status;label;Mutation count",
    Role.BOOKKEEPING: "split;mcmo_notes;diagnostics_Versions_Numpy",
    Role.UNKNOWN: "Gerät;GE;group;sample size;injected volume;status;year",
}


@pytest.mark.parametrize("role", NAMES)
def test_a_name_exempts_a_column_only_if_it_is_known(role):
    assert {name: role_by_name(name) for name in NAMES[role].split(";")} == dict.fromkeys(
        NAMES[role].split(";"), role
    )


def test_every_other_column_of_the_table_and_its_sheets_gets_a_role():
    table = noise().assign(Lfd=np.arange(120) * 2, Gerät=["A", "B"] * 60, No=[1, 2] * 60, PSA=0.5)
    sheet = pd.DataFrame(
        {"case_id": table.case_id, "XYZ1": ["WT", "H115N"] * 60, "Gerät": "A", "phase": "late"}
    )
    dataset = load_dataset(table, labels=sheet, clinical="psa")
    assert dataset.roles == {
        "psa": Role.PATIENT,
        "Gerät": Role.UNKNOWN,
        "Lfd": Role.ID,
        "No": Role.UNKNOWN,
        "VHL": Role.OUTCOME,
        "XYZ1": Role.OUTCOME,
        "phase": Role.SCAN,
    }
    assert list(dataset.columns["Gerät"][:2]) == ["A", "B / A"]


def test_serial_numbers_ids_dates_and_settings_are_no_features():
    random = np.random.default_rng(0)
    serial = np.cumsum(random.integers(1, 3, 120))
    bookkeeping = {
        "Lfd": serial,
        "序号": random.permutation(serial),
        "Eingang": np.cumsum(random.integers(1, 900, 120)),
        "Fall": random.integers(10**6, 10**7, 120),
        "Datum": 20190100 + random.integers(1, 28, 120),
        "Zentrum": random.integers(1, 5, 120),
        "Dicke": random.choice([1.25, 2.5, 5], 120),
        "PixelSpacingX": random.uniform(0.6, 0.9, 120),
        "image_voxel_size_x": random.uniform(0.6, 0.9, 120),
        "PARAMS_XSpatialResampling": random.uniform(0.6, 0.9, 120),
    }
    whole = {"voxels": random.lognormal(9, 1, 120).round(), "max HU": random.normal(200, 40, 120).round()}
    dataset = load_dataset(noise(names=PLAIN).assign(**bookkeeping, **whole))
    assert set(dataset.feature_names) == {*PLAIN, *whole}
    assert set(bookkeeping) < set(dataset.columns)


def test_features_that_were_not_chosen_are_no_columns_but_the_size_is_kept():
    table = noise(names=[*PLAIN, "morph_volume"])
    dataset = load_dataset(table, features="f1*")
    assert (list(dataset.columns), dataset.size_name) == (["VHL", "morph_volume"], "morph_volume")
    table = noise(names=["original_glcm_A", "original_glcm_B", "original_shape_VoxelVolume"])
    dataset = load_dataset(table, features="*_A")
    assert dataset.size.tolist() == table.original_shape_VoxelVolume.tolist()
    assert load_dataset(noise().assign(**{"pixel size": 0.7})).size is None


def test_a_feature_of_unknown_meaning_that_nearly_gives_the_label_is_named():
    table, random = noise(names=PLAIN), np.random.default_rng(1)
    table["AF"] = table.VHL * random.uniform(0, 0.5, 120) + random.uniform(0, 0.03, 120)
    table["depth"] = np.where(table.VHL == 1, random.normal(size=120), np.nan)
    assert load_dataset(table).telltale_features == {"VHL": ("AF", "depth")}


@pytest.mark.parametrize(
    "words",
    [
        ("train", "test"),
        ("Training set", "Testing set"),
        ("训练集", "测试集"),
        ("discovery", "External validation"),
    ],
)
def test_a_column_of_train_and_test_is_the_split_whatever_its_name(words):
    table = noise().assign(Gruppe=[words[n % 4 == 0] for n in range(120)])
    dataset = load_dataset(table.drop(columns="Gruppe"), labels=table[["case_id", "Gruppe"]])
    assert dataset.is_test.tolist() == [n % 4 == 0 for n in range(120)]
    assert dataset.roles["Gruppe"] == Role.BOOKKEEPING


def test_two_such_columns_that_differ_are_refused():
    with pytest.raises(InputError, match="a, b each say train or test"):
        load_dataset(noise().assign(a=["train", "test"] * 60, b=["test", "train"] * 60))


def test_events_and_dates_are_read_as_numbers():
    table = noise(4).assign(
        os=["1:DECEASED", "Alive", "0", ""], day=["02.01.1970", "13.01.1970", "", "1.2.1970"]
    )
    dataset = load_dataset(table)
    assert plain(dataset.events("os")) == [1, 0, 0, None]
    assert plain(dataset.variable("day", dates_as_days=True)) == [1, 12, None, 31]
    with pytest.raises(InputError, match="Write 1 for an event"):
        dataset.events("day")
