import json
import shutil

import pytest

from mcmo.base.errors import InputError
from mcmo.cohort.extraction import extract_cohort
from mcmo.cohort.layouts import find_cases
from mcmo.features import FeatureSettings
from support.cohorts import read_rows, small_cohort, write_rows, write_scan
from support.phantom import as_image, ball, phantom, saved
from support.phantom_dicom import IDENTITY, ct_slices, save_seg, save_slices


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def found(folder, segment=None):
    return [(c.case_id, c.image.name, c.mask.name, c.segment) for c in find_cases(folder, segment).cases]


def test_a_folder_with_a_cohort_list_is_read_through_it(tmp_path):
    assert find_cases(tmp_path / small_cohort(tmp_path, 1).name) == find_cases(tmp_path)


def test_kits_cases_are_measured_on_label_2(tmp_path, data):
    case = tmp_path / "kits" / "case_00000"
    touch(case, "instances/tumor_instance-1_annotation-1.nii.gz", "._imaging.nii.gz")
    shutil.copy(data / "ct/kidney/case1/arterial.nii.gz", case / "imaging.nii.gz")
    shutil.copy(data / "ct/kidney/case1/mask.nii.gz", case / "segmentation.nii.gz")
    (row,) = read_rows(extract_cohort(case.parent, tmp_path / "features.csv", lesion="all").path)
    assert row["case_id"] == "case_00000"
    assert float(row["geometry_volume"]) == pytest.approx(7270, rel=0.005)


def test_kits21_cases_use_the_majority_vote_unless_told_otherwise(tmp_path):
    names = ["imaging", "aggregated_AND_seg", "aggregated_MAJ_seg", "aggregated_OR_seg"]
    touch(tmp_path / "case_00007", *(f"{name}.nii.gz" for name in names))
    assert found(tmp_path) == [("case_00007", "imaging.nii.gz", "aggregated_MAJ_seg.nii.gz", "2")]
    assert found(tmp_path, "3")[0][3] == "3"


def test_other_case_folders_assume_no_label_and_never_guess_between_files(tmp_path):
    touch(tmp_path, "A/ct.nrrd", "A/A.seg.nrrd", "B/early.nii", "B/late.nii", "B/mask.nii", "notes/todo.txt")
    touch(tmp_path, "C/kidney tumour ct.nii", "C/roi.nii", "D/scan.mha", "D/tumour.mha")
    cohort = find_cases(tmp_path)
    assert [entry for entry in found(tmp_path) if entry[0] != "B"] == [
        ("A", "ct.nrrd", "A.seg.nrrd", None),
        ("C", "kidney tumour ct.nii", "roi.nii", None),
        ("D", "scan.mha", "tumour.mha", None),
    ]
    assert "2 images and 1 mask" in cohort.cases[1].problem
    assert cohort.notes == ("Left out, with no label map: notes.",)


@pytest.mark.parametrize(
    "description",
    [
        {"channel_names": {"0": "PET", "1": "CT"}, "labels": {"background": 0, "kidney": 1, "tumor": 2}},
        {"modality": {"0": "PET", "1": "CT"}, "labels": {"0": "background", "1": "kidney", "2": "tumor"}},
        {"channel_names": {"1": "CT"}, "labels": {"kidney": [1, 2, 3], "masses": [2, 3], "tumor": 2}},
    ],
)
def test_nnunet_gives_the_ct_channel_and_the_tumour_label(tmp_path, description):
    touch(tmp_path, "imagesTr/k_001_0000.nii.gz", "imagesTr/k_001_0001.nii.gz", "labelsTr/k_001.nii.gz")
    (tmp_path / "dataset.json").write_text(json.dumps(description))
    assert found(tmp_path) == [("k_001", "k_001_0001.nii.gz", "k_001.nii.gz", "2")]
    assert find_cases(tmp_path).notes == ("By dataset.json, label 2 is the tumour.",)


def test_nnunet_test_cases_are_held_out_and_unpaired_files_are_named(tmp_path):
    touch(tmp_path, "imagesTr/a_0000.nii.gz", "labelsTr/a.nii.gz", "labelsTr/b.nii.gz")
    touch(tmp_path, "imagesTs/c_0000.nii.gz", "labelsTs/c.nii.gz", "imagesTs/d_0000.nii.gz")
    cohort = find_cases(tmp_path)
    assert [(c.case_id, c.columns, bool(c.problem)) for c in cohort.cases] == [
        ("a", {}, False),
        ("b", {}, True),
        ("c", {"split": "test"}, False),
    ]
    assert cohort.notes == ("Left out, with no mask: 1 image (d_0000).",)


def test_images_and_masks_pair_by_whole_names(tmp_path):
    touch(tmp_path, "images/P1.nii.gz", "images/P10_ct.nii", "masks/P1.seg.nrrd", "masks/P10_mask.nii")
    assert [entry[:2] for entry in found(tmp_path)] == [("P1", "P1.nii.gz"), ("P10", "P10_ct.nii")]


def test_cases_come_in_the_same_order_on_every_system(tmp_path):
    touch(tmp_path, "images/a1.nii", "images/B1.nii", "masks/a1.nii", "masks/B1.nii")
    assert [entry[0] for entry in found(tmp_path)] == ["B1", "a1"]


def test_a_folder_without_cases_is_refused(tmp_path):
    with pytest.raises(InputError, match="No cases were found"):
        find_cases(touch(tmp_path, "a/readme.txt"))


def dicom_patient(folder, radius_mm=10.0, **attributes):
    slices = ct_slices(phantom()[0], **attributes)
    save_slices(slices, folder / "study" / "ct")
    return save_seg(slices, {"Tumour": ball(radius_mm)}, folder / "study" / "seg.dcm"), slices


def test_each_segmentation_of_an_archive_finds_its_own_series(tmp_path, data):
    tree = tmp_path / "tree"
    shutil.copytree(data / "ct/ibsi/sarcoma/dicom/image", tree / "a/1")
    shutil.copytree(data / "ct/lung1-rtstruct/LUNG1-001/image_slab", tree / "b/1")
    shutil.copytree(data / "ct/lung1-rtstruct/LUNG1-001/mask_rtstruct", tree / "a/2")
    shutil.copytree(data / "ct/ibsi/sarcoma/dicom/mask", tree / "b/2")
    pairs = {c.mask.parent.relative_to(tree).as_posix(): c.image for c in find_cases(tree).cases}
    assert pairs == {"a/2": tree / "b/1", "b/2": tree / "a/1"}


def test_only_deidentified_patients_are_named_by_their_id(tmp_path):
    dicom_patient(tmp_path / "1", PatientID="TCGA-AA-0001", PatientIdentityRemoved="YES")
    dicom_patient(tmp_path / "2", PatientID="K02", PatientName="Anonymous^", PatientBirthDate="")
    dicom_patient(tmp_path / "3", PatientID="4711", PatientBirthDate="")
    ids = [case.case_id for case in find_cases(tmp_path).cases]
    assert ids[:2] == ["K02", "TCGA-AA-0001"]
    assert ids[2].startswith("patient-")
    assert find_cases(tmp_path, keep_patient_ids=True).cases[0].case_id == "4711"


def test_patients_who_share_the_id_anonymous_stay_apart(tmp_path):
    for folder in "12":
        dicom_patient(tmp_path / folder, PatientID="Anonymous", PatientName="", PatientBirthDate="")
    assert len({case.patient_id for case in find_cases(tmp_path).cases}) == 2


def test_several_segmentations_share_a_patient_and_a_copy_counts_once(tmp_path):
    mask, slices = dicom_patient(tmp_path)
    save_seg(slices, {"Tumour": ball(8)}, tmp_path / "second.dcm")
    shutil.copy(mask, tmp_path / "copy.dcm")
    first, second = find_cases(tmp_path).cases
    assert first.patient_id == second.patient_id


def test_no_identity_reaches_the_table_or_the_sheet(tmp_path, run_mcmo):
    named = tmp_path / "tree" / "SECRET patient"
    dicom_patient(named)
    dicom_patient(named / "SECRET too small", radius_mm=1.5)
    shutil.rmtree(dicom_patient(named / "SECRET no scan")[0].parent / "ct")
    table, sheet = tmp_path / "features.csv", tmp_path / "sheet.html"
    assert run_mcmo("extract", "--cohort", named.parent, "-o", table, "--report", sheet).status == 1
    rows = read_rows(table)
    assert sorted(row["exclude_reason"] for row in rows) == ["", "extraction failed", "extraction failed"]
    assert {row["scanner"] for row in rows} == {"", "Maker Model 64"}
    for secret in ("SECRET", tmp_path.name, *IDENTITY.values()):
        assert secret not in table.read_text() + sheet.read_text(encoding="utf-8")


def test_a_case_folder_named_after_its_patient_gets_a_pseudonym(tmp_path):
    image, mask = phantom()
    for name in ("K01", "Family Given"):
        save_slices(ct_slices(image, PatientName="Family^Given"), tmp_path / name / "dicom")
        saved(mask, tmp_path / name / "mask.nii.gz")
    assert [case.case_id[:8] for case in find_cases(tmp_path).cases] == ["patient-", "K01"]


@pytest.mark.parametrize(
    ("image", "structures"),
    [("s1/ct.nii.gz", "s1/segmentations"), ("s1/ct.nii.gz", "s1/out"), ("images/s1.nii.gz", "masks/s1")],
)
def test_a_folder_of_structures_is_a_cases_segmentation(tmp_path, image, structures):
    root, table = tmp_path / "cases", tmp_path / "features.csv"
    cyst, kidney = (root / structures / f"{name}.nii.gz" for name in ("kidney_cyst_left", "kidney_left"))
    write_scan(root / image, cyst)
    write_scan(root / image, kidney, radius_mm=8)
    options = {"segment": "kidney_cyst_left", "settings": FeatureSettings(slice_thickness=None)}
    (volume,) = extract_cohort(root, table, **options).table.geometry_volume
    assert float(volume) == pytest.approx(ball().sum() * 0.8 * 0.8 * 3)

    cyst.rename(cyst.with_name("spleen.nii.gz"))
    kidney.rename(cyst)
    (volume,) = extract_cohort(root, table, **options).table.geometry_volume
    assert float(volume) == pytest.approx(ball(8).sum() * 0.8 * 0.8 * 3)


def test_a_folder_of_structures_may_lie_beside_dicom(tmp_path):
    image, mask = phantom()
    save_slices(ct_slices(image), tmp_path / "cases/K01/dicom")
    (tmp_path / "cases/K01/segmentations").mkdir()
    for name, structure in (("tumor", mask), ("liver", as_image(ball(4)))):
        saved(structure, tmp_path / f"cases/K01/segmentations/{name}.nii.gz")
    first, again = (extract_cohort(tmp_path / "cases", tmp_path / "features.csv") for _ in range(2))
    assert (list(first.table.mcmo_segment), again.reused) == (["tumor"], 1)


def test_patients_in_one_dicom_folder_do_not_share_a_scan(tmp_path):
    masks = [dicom_patient(tmp_path / "all" / name)[0] for name in "AB"]
    rows = [{"case_id": f"P{n}", "image": "all", "mask": masks[n % 2]} for n in range(3)]
    table = extract_cohort(write_rows(tmp_path / "list.csv", rows), tmp_path / "features.csv").table
    assert table.mcmo_scan[0] == table.mcmo_scan[2] != table.mcmo_scan[1] == ""
