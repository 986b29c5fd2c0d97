"""Which lesion and which kidney a cohort's rows measure."""

import json

import pytest

from mcmo import FeatureSettings, InputError, extract_cohort
from mcmo.cohort import CROP_MARGIN_MM, add_case, find_cases, read_entries, region_of
from mcmo.imaging import load_region
from support.cohorts import read_rows, write_rows
from support.phantom import SPACING, as_image, ball, ct_values, saved

LARGE, SMALL = ball(10), ball(6, centre_mm=(41, 10, 20))
KIDNEY = ball(12, centre_mm=(30, 36, 20)) & ~LARGE
VOXEL_MM3 = SPACING[0] * SPACING[1] * SPACING[2]
NATIVE, RENAL = FeatureSettings(slice_thickness=None), FeatureSettings(families="renal")


@pytest.fixture
def files(tmp_path):
    """Label 5 is two tumours, and label 7 a kidney that touches the larger."""
    image = saved(as_image(ct_values(LARGE | SMALL | KIDNEY)), tmp_path / "ct.nii")
    mask = saved(as_image((5 * (LARGE | SMALL) + 7 * KIDNEY).astype("uint8")), tmp_path / "mask.nii")
    return {"image": image, "mask": mask, "segment": 5}


def listed(folder, files, **columns):
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return write_rows(
        folder / "list.csv", [{"case_id": f"P{n}", **files, **row} for n, row in enumerate(rows)]
    )


def voxels(extraction):
    return [float(cell) / VOXEL_MM3 for cell in extraction.table.geometry_volume]


def test_a_row_chooses_its_lesion_and_the_option_fills_the_others(tmp_path, files):
    cohort, table = listed(tmp_path, files, Lesion=["", "2.0", "All"]), tmp_path / "features.csv"
    large, small = LARGE.sum(), SMALL.sum()
    first = extract_cohort(cohort, table, settings=NATIVE)
    assert voxels(first) == pytest.approx([large, small, large + small])
    assert not any("copied" in note for note in first.notes)
    again = extract_cohort(cohort, table, settings=NATIVE, lesion=2)
    assert (voxels(again), again.reused) == (pytest.approx([small, small, large + small]), 2)


def test_a_lesion_that_is_not_there_fails_its_row_alone(tmp_path, files):
    extraction = extract_cohort(listed(tmp_path, files, lesion="13"), tmp_path / "features.csv")
    assert [failure.case_id for failure in extraction.failures] == ["P1"]


@pytest.mark.parametrize(
    "columns",
    [
        {"lesion": ["upper pole", "cyst"]},
        {"lesion": ["0", "1"]},
        {"lesion": ["2", "4.5"]},
        {"lesion": ["1", "2"], "mask": ["first.nii", "second.nii"]},
        {"lesion": ["1", "2"], "segment": ["1", "2"]},
        {"lesion": ["1", "2"], "image": ["a.nii", "b.nii"], "patient_id": ["P", "P"]},
        {"lesion": ["41", "42"], "image": ["a.nii", "b.nii"]},
        {"kidney": ["Left", "right"]},
        {"kidney": ["0", "1"]},
    ],
)
def test_a_column_that_means_something_else_chooses_nothing_and_is_kept(tmp_path, files, columns):
    cases = find_cases(listed(tmp_path, files, **columns)).cases
    name, cells = next(iter(columns.items()))
    assert [(case.lesion, case.kidney) for case in cases] == [(None, None)] * 2
    assert [case.columns[name] for case in cases] == cells


def test_each_patient_may_have_another_lesion(tmp_path, files):
    cases = find_cases(listed(tmp_path, files, lesion="123", image="abc")).cases
    assert [case.lesion for case in cases] == ["1", "2", "3"]


def test_a_word_among_choices_is_refused(tmp_path, files):
    with pytest.raises(InputError, match="row 3: 'second' chooses no lesion"):
        find_cases(listed(tmp_path, files, lesion=["1", "second"]))


def test_a_row_names_its_kidney_and_another_kidney_is_measured_again(tmp_path, files):
    cohort, table = listed(tmp_path, files, kidney=["7", ""]), tmp_path / "features.csv"
    named, unnamed = extract_cohort(cohort, table, settings=RENAL).table.renal_contact_area
    assert (float(named) > 0, unnamed) == (True, "")
    again = extract_cohort(cohort, table, settings=RENAL, kidney=7)
    assert (list(again.table.renal_contact_area), again.reused) == ([named, named], 1)


@pytest.mark.parametrize(
    ("labels", "kidney", "found"),
    [
        ({"background": 0, "tumor": 5, "Kidney": 7}, None, True),
        ({"5": "tumor", "7": "kidney"}, None, True),
        ({"kidney": [5, 6, 7], "masses": [5, 6], "tumor": 5}, None, True),
        ({"kidney_left": 3, "kidney_right": 7, "tumor": 5}, None, True),
        ({"Niere": 7, "tumor": 5}, "niere", True),
        ({"liver": 7, "tumor": 5}, None, False),
    ],
)
def test_nnunet_says_which_label_is_the_kidney(tmp_path, files, labels, kidney, found):
    for part, name in (("image", "imagesTr/a_0000.nii"), ("mask", "labelsTr/a.nii")):
        (tmp_path / name).parent.mkdir()
        files[part].rename(tmp_path / name)
    (tmp_path / "dataset.json").write_text(json.dumps({"labels": labels}))
    region = region_of(find_cases(tmp_path, kidney=kidney).cases[0], RENAL)
    assert (region.mask.sum(), region.kidney is not None) == (LARGE.sum(), found)


def test_a_liver_numbered_like_kits_is_no_kidney(tmp_path):
    for name, array in (("images", ct_values()), ("labels", (2 * LARGE + KIDNEY).astype("uint8"))):
        (tmp_path / name).mkdir()
        saved(as_image(array), tmp_path / name / "a.nii")
    (tmp_path / "dataset.json").write_text(json.dumps({"labels": {"liver": 1, "tumor": 2}}))
    assert region_of(find_cases(tmp_path).cases[0], RENAL).kidney is None


@pytest.mark.parametrize(("lesion", "tumour"), [(None, LARGE), (2, SMALL), ("all", LARGE | SMALL)])
def test_an_added_case_keeps_its_lesion(tmp_path, files, lesion, tumour):
    cohort = listed(tmp_path, files, lesion="2", kidney="7")
    region = load_region(*files.values(), lesion=lesion, margin_mm=CROP_MARGIN_MM)
    add_case(cohort, "P0", region, replace=True)
    add_case(cohort, "P1", region)
    assert [region_of(case, RENAL).mask.sum() for case in read_entries(cohort)] == [tumour.sum()] * 2


def test_an_added_case_keeps_its_kidney(tmp_path, files):
    region = load_region(*files.values(), kidney=7, with_kidney=True, margin_mm=CROP_MARGIN_MM)
    case = add_case(tmp_path / "list.csv", "P1", region)
    assert region_of(case, RENAL).kidney.sum() == KIDNEY.sum()


def test_a_saved_list_holds_the_choices(tmp_path, files, run_mcmo):
    cohort, copy = listed(tmp_path, files, Lesion=["2", ""]), tmp_path / "copy.csv"
    run_mcmo("extract", "--cohort", cohort, "--lesion", "all", "--kidney", "7", "--save-list", copy)
    assert [(row["Lesion"], row["kidney"]) for row in read_rows(copy)] == [("2", "7"), ("all", "7")]


def test_one_case_shows_the_renal_measures_in_words_after_the_number(files, run_mcmo):
    words = ["extract", files["image"], files["mask"], "--segment", 5, "--families", "paper,renal"]
    lines = run_mcmo(*words, "--lesion", 2).out.splitlines()
    printed = {name: rest for name, *rest in (line.split(maxsplit=2) for line in lines)}
    assert float(printed["renal_axial_diameter"][0]) == pytest.approx(12, abs=1)
    assert printed["renal_axial_diameter"][1].endswith(("12 mm", "13 mm"))
    assert printed["renal_contact_area"][1].endswith("not measured")
    assert len(printed["geometry_volume"]) == 1
    assert json.loads(run_mcmo(*words, "--kidney", 7, "--json").out)["features"]["renal_contact_area"] > 0
