"""List rows with no mask, which take the outline of another phase."""

import numpy as np
import pytest

from mcmo import extract_cohort
from mcmo.cohort import find_cases
from support.cohorts import read_rows, write_rows
from support.phantom import CENTRE_MM, as_image, ball, ct_values, saved
from support.phantom_dicom import ct_slices, save_seg, save_slices

MOVED = ball(centre_mm=np.add(CENTRE_MM, (6.4, -4, 3)))


def masks(tmp_path, *rows):
    """The mask that each row without one gets, or its problem."""
    path = tmp_path / "list.csv"
    path.write_text("\n".join(["case_id,patient_id,phase,reader,image,mask,exclude_reason", *rows]))
    return [
        case.problem or case.mask.name for case in find_cases(path).cases if case.problem or case.drawn_on
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["A,,late,,a2,,", "A,,early,,a1,m,", "B,,early,,b1,n,"], ["m"]),
        (["A1,A,early,,a1,m,", "A2,A,late,,a2,NA,"], ["m"]),
        (["A,,native,,a0,m,", "A,,venous,,a1,n,", "A,,late,,a2,,"], ["n"]),
        (["A,,early,R2,a1,n,", "A,,early,R1,a1,m,", "A,,late,,a2,,"], ["m"]),
        (["A,,early,R1,a1,m,", "A,,early,R2,a1,n,", "A,,late,R2,a2,,", "A,,late,R1,a2,,"], ["n", "m"]),
        (["T1,A,early,,a1,m,", "T2,A,early,,a1,n,", "T2,A,late,,a2,,", "T1,A,late,,a2,,"], ["n", "m"]),
    ],
)
def test_a_row_takes_the_outline_of_its_own_tumour_and_reader(tmp_path, rows, expected):
    assert masks(tmp_path, *rows) == expected


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["A,,early,,a1,m,", "B,,late,,b2,,"], "no other phase"),
        (["A1,A,,,a1,m,", "A2,A,,,a2,,"], "no other phase"),
        (["A,,early,,a1,m,wrong organ", "A,,late,,a2,,"], "no other phase"),
        (["A,,early,R1,a1,m,", "A,,late,R2,a2,,"], "no other phase"),
        (["T1,A,early,,a1,m,", "T1,A,late,,a2,n,", "T2,A,late,,a2,,"], "no other phase"),
        (["T1,A,early,,a1,m,", "T2,A,early,,a1,n,", "X,A,late,,a2,,"], "several outlined tumours"),
    ],
)
def test_no_outline_is_guessed(tmp_path, rows, cause):
    (problem,) = masks(tmp_path, *rows)
    assert cause in problem


@pytest.fixture
def cohort(tmp_path):
    """In the late phase the tumour has moved by 8 mm, and has 60 HU for 120."""
    saved(as_image(ct_values()), tmp_path / "Secret-early.nii")
    saved(as_image(ct_values(MOVED, seed=1) - 60 * MOVED.astype("int16")), tmp_path / "late.nii")
    saved(as_image(ball()), tmp_path / "mask.nii")
    rows = [
        {"case_id": "P1", "phase": "early", "image": "Secret-early.nii", "mask": "mask.nii"},
        {"case_id": "P1", "phase": "late", "image": "late.nii", "mask": ""},
    ]
    return write_rows(tmp_path / "list.csv", rows)


def test_a_carried_outline_lies_on_the_tumour_and_is_marked(cohort, tmp_path, run_mcmo):
    table, sheet, copy = (tmp_path / name for name in ("features.csv", "sheet.html", "copy.csv"))
    words = ["extract", "--cohort", cohort, "--slice-thickness", "native"]
    assert run_mcmo(*words, "-o", table, "--report", sheet, "--save-list", copy).status == 0
    early, late = read_rows(table)
    assert float(late["intensity_mean"]) == pytest.approx(60, abs=4)
    assert (early["mcmo_outline_from"], late["mcmo_outline_from"]) == ("", "early")
    assert sheet.read_text(encoding="utf-8").count("Carried from early") == 1
    assert [row["mask"] for row in read_rows(copy)] == ["mask.nii", ""]


@pytest.mark.parametrize(
    ("changed", "array", "reused"),
    [("Secret-early.nii", ct_values(seed=2), 0), ("mask.nii", ball(9), 0), ("late.nii", ct_values(MOVED), 1)],
)
def test_a_carried_row_is_measured_again_when_any_of_its_files_changes(cohort, changed, array, reused):
    table = cohort.with_name("features.csv")
    before = extract_cohort(cohort, table).path.read_bytes()
    assert (extract_cohort(cohort, table).reused, table.read_bytes()) == (2, before)
    saved(as_image(array), cohort.with_name(changed))
    again = extract_cohort(cohort, table)
    assert (again.reused, again.failures) == (reused, [])


def test_a_poor_match_fails_its_row_with_the_reason_and_no_path(cohort):
    saved(as_image(ct_values(ball(0))), cohort.with_name("late.nii"))
    early, late = read_rows(extract_cohort(cohort, cohort.with_name("features.csv")).path)
    assert (early["exclude_reason"], late["exclude_reason"]) == ("", "extraction failed")
    assert "cannot be carried" in late["mcmo_notes"]
    assert ".nii" not in late["mcmo_notes"]


def test_a_dicom_outline_is_carried_to_another_series(cohort, tmp_path):
    early = ct_slices(as_image(ct_values()))
    save_slices(early, tmp_path / "early")
    save_slices(ct_slices(as_image(ct_values(MOVED, seed=1))), tmp_path / "late")
    save_seg(early, {"Tumour": ball()}, tmp_path / "seg.dcm")
    first, second = read_rows(cohort)
    write_rows(cohort, [first | {"image": "early", "mask": "seg.dcm"}, second | {"image": "late"}])
    means = extract_cohort(cohort, tmp_path / "features.csv").table.intensity_mean
    assert float(means[1]) == pytest.approx(float(means[0]), abs=6)
    assert extract_cohort(cohort, tmp_path / "features.csv").reused == 2
