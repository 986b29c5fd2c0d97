"""Tables as pyradiomics, SlicerRadiomics, LIFEx and the portals write them."""

import pandas as pd
import pytest

from mcmo.base import InputError
from mcmo.dataset import load_dataset
from support.tables import noise, plain, write, write_maf

SHEET = pd.DataFrame({"case_id": ["P1", "P2"], "VHL": [1, 0]})


@pytest.mark.parametrize(
    "path", ["/data/images/{}.nii.gz", "D:\\kidney\\{}\\image.nrrd", "imagesTr/{}_0000.nii.gz", "{}_ct.mha"]
)
def test_batch_output_joins_by_the_names_in_its_paths(path):
    table = pd.DataFrame(
        {"Image": [path.format("P1"), path.format("P2")], "original_glcm_Idm": ["(0.7+0j)", 2]}
    )
    dataset = load_dataset(table, labels=SHEET)
    assert (plain(dataset.labels["VHL"]), dataset.values.tolist()) == ([1, 0], [[0.7], [2]])


def test_names_that_two_folders_share_do_not_join():
    table = pd.DataFrame({"Image": ["/a/x/P1.nii", "/b/x/P1.nii"], "original_glcm_Idm": [1, 2]})
    with pytest.raises(InputError, match="Add a case_id column"):
        load_dataset(table, labels=SHEET)


@pytest.mark.parametrize(
    "lines",
    [
        [
            "Image type;Feature Class;Feature Name;P1_segment_Tumor;P2_segment_Tumor",
            "diagnostics;Versions;PyRadiomics;v3.1;v3.1",
            "original;glcm;Idm;0,5;0,25",
            "original;shape;Flatness;1,125;2",
        ],
        [",P1,P2", "original_glcm_Idm,0.5,0.25", "original_shape_Flatness,1.125,2"],
        ["case_id,P1,P2", "original_glcm_Idm,0.5,0.25", "original_shape_Flatness,1.125,2"],
    ],
)
def test_a_table_with_its_features_in_rows_is_turned_round(tmp_path, lines):
    dataset = load_dataset(write(tmp_path / "t.csv", *lines), labels=SHEET)
    assert dataset.feature_names == ("original_glcm_Idm", "original_shape_Flatness")
    assert (plain(dataset.labels["VHL"]), dataset.values.tolist()) == ([1, 0], [[0.5, 1.125], [0.25, 2]])


def test_lifex_regions_join_and_are_counted_by_the_patients_name():
    regions = {"INFO_PatientName": ["P1", "P1", "P2"], "INFO_NameOfRoi": ["R1", "R2", "R1"]}
    table = pd.DataFrame({**regions, "PARAMS_BinSize": 3.125, "GLCM_Contrast(IBSI:ACUI)": [0.5, 7, 3]})
    dataset = load_dataset(table, labels=SHEET)
    assert (plain(dataset.labels["VHL"]), len(set(dataset.patient_ids))) == ([1, 1, 0], 2)
    assert dataset.feature_names == ("GLCM_Contrast(IBSI:ACUI)",)


def test_cptac_samples_name_their_patient(tmp_path):
    variants = ["VHL Splice_Site C3L-01459-01", "TTN Silent C3N.00646.T", "VHL Splice_Site C3N-00646_N"]
    table = noise(2).drop(columns="VHL").assign(case_id=["C3L-01459", "C3N-00646_2"])
    assert plain(load_dataset(table, labels=write_maf(tmp_path / "m.maf", *variants)).labels["VHL"]) == [1, 0]


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("cptac_ccrcc_clinical.tsv", "Histologic_Grade=3,4"),
        ("kirc_cbioportal_data_clinical_sample.txt", "grade=3,4"),
        ("kirc_cbioportal_data_clinical_patient.txt", "PATH_T_STAGE=T3,T4"),
        ("tcga_cdr_kidney.csv", "histological_grade=G3,G4"),
    ],
)
def test_the_portals_clinical_files_give_outcomes_and_link_no_patients(data, name, outcome):
    dataset = load_dataset(data / "tables" / "ccrcc.csv.gz", labels=data / "clinical" / name, outcome=outcome)
    (labels,) = dataset.labels.values()
    assert min((labels == 1).sum(), (labels == 0).sum()) >= 5
    assert len(set(dataset.patient_ids)) == 203
    assert set(dataset.chance_links) <= {"nearly the same features"}
