from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from mcmo.base.errors import InputError
from mcmo.cohort.layouts import find_cases

CLEAN = (
    "case_id,image,mask,segment,size\n007,ct/é 1.nii.gz,seg/1.nrrd,2,4.125\nP10,ct/2.nii.gz,seg/2.nrrd,,3.5\n"
)


def cohort_of(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "list.csv"
    path.write_bytes(text.encode(encoding))
    return find_cases(path)


def contents(cohort, folder):
    return [
        (c.case_id, c.image.relative_to(folder), c.mask.relative_to(folder), c.segment, c.columns)
        for c in cohort.cases
    ]


EXPECTED = [
    ("007", Path("ct/é 1.nii.gz"), Path("seg/1.nrrd"), "2", {"size": "4.125"}),
    ("P10", Path("ct/2.nii.gz"), Path("seg/2.nrrd"), None, {"size": "3.5"}),
]
SAVED_AS = {
    "clean": (CLEAN, "utf-8"),
    "Excel in Germany": (CLEAN.replace(",", ";").replace("4.1", "4,1").replace("3.5", "3,5"), "utf-8-sig"),
    "Unicode text": (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
    "title and gaps": ("Kidney study,,,,\n,,,,\n" + CLEAN.replace("\nP10", "\n,,,,\nP10"), "utf-8"),
    "total and footnote": (CLEAN + "Total,,,,7.625\nExported from the registry in May,,,,\n", "utf-8"),
    "Windows paths": (CLEAN.replace("/", "\\"), "utf-8"),
    "Copy as path": (CLEAN.replace("ct/2.nii.gz", '"""ct/2.nii.gz"""'), "utf-8"),
    "pyradiomics' names": (CLEAN.replace("case_id,image,mask", "ID,Image,Mask"), "utf-8"),
    "other names": (CLEAN.replace("case_id,image,mask", "Patient ID,CT path,Segmentation file"), "utf-8"),
    "stray spaces": (CLEAN.replace(",", " , "), "utf-8"),
    "NA for no segment": (CLEAN.replace(",,3.5", ",NA,3.5"), "utf-8"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, way):
    assert contents(cohort_of(tmp_path, *SAVED_AS[way]), tmp_path) == EXPECTED


def test_ids_are_never_read_as_numbers(tmp_path):
    cohort = cohort_of(tmp_path, "ID;image;mask;size\n1.1;a;b;4,5\n1.10;c;d;3,25\n")
    assert [(case.case_id, case.columns["size"]) for case in cohort.cases] == [
        ("1.1", "4.5"),
        ("1.10", "3.25"),
    ]


def test_the_phase_np_is_not_missing(tmp_path):
    cohort = cohort_of(tmp_path, "case_id,image,mask,phase,reader\nP1,a,m,CMP,NS\nP1,b,m,NP,NS\n")
    assert [case.title for case in cohort.cases] == ["P1 (CMP, NS)", "P1 (NP, NS)"]


def test_a_workbook_is_a_list_too(tmp_path):
    book = Workbook()
    book.active.append(["case_id", "image", "mask", "segment", "size"])
    book.active.append(["007", "ct/é 1.nii.gz", "seg/1.nrrd", 2, 4.125])
    book.active.append(["P10", "ct/2.nii.gz", "seg/2.nrrd", None, 3.5])
    book.save(tmp_path / "list.xlsx")
    assert contents(find_cases(tmp_path / "list.xlsx"), tmp_path) == EXPECTED


def test_a_segment_given_for_the_cohort_fills_only_rows_that_name_none(tmp_path):
    cohort_of(tmp_path, CLEAN)
    assert [case.segment for case in find_cases(tmp_path / "list.csv", "Mass").cases] == ["2", "Mass"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("case_id,image\nP1,a.nii\n", "no mask column"),
        ("image,mask\na.nii,b.nii\n", "no case_id column"),
        ("case_id,ct,scan,mask\nP1,a.nii,b.nii,c.nii\n", "any of ct, scan could be the image"),
        ("case_id,image,mask\nP1,a.nii,b.nii\n,c.nii,d.nii\n", "row 3 has no case_id"),
        ("case_id,image,mask\nP1,a.nii,b.nii\nP1,c.nii,d.nii\n", "P1 twice, in rows 2 and 3"),
        ("case_id,image,mask,reader\nP1,a.nii,b.nii,mcmo:grown\n", "a name that `stability=` uses"),
        ("case_id,image,mask\n", "No cases were found"),
    ],
)
def test_a_list_that_cannot_be_followed_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        cohort_of(tmp_path, text)


def test_an_id_may_recur_for_another_phase_or_reader(tmp_path):
    text = "case_id,image,mask,phase,reader\nP1,a,m,late,A\nP1,a,n,late,B\nP1,b,m,early,A\n"
    titles = [case.title for case in cohort_of(tmp_path, text).cases]
    assert titles == ["P1 (late, A)", "P1 (late, B)", "P1 (early, A)"]


def test_a_patient_without_files_stays_in_the_cohort_with_that_problem(tmp_path):
    _, second = cohort_of(tmp_path, "case_id,image,mask\nP1,a.nii,b.nii\nP2,,\n").cases
    assert second.problem == "The list names no image and no mask for it."


def test_a_row_copied_under_another_id_is_pointed_out(tmp_path):
    (note,) = cohort_of(tmp_path, "case_id,image,mask\nP1,a.nii,b.nii\nP2,a.nii,b.nii\n").notes
    assert "P1 and P2" in note


def test_old_results_are_not_read_and_all_other_columns_are(tmp_path):
    text = (
        "case_id,image,mask,DOB,original_glcm_Contrast,mcmo_notes,VHL\nP1,a.nii,b.nii,1947-03-11,1.5,old,1\n"
    )
    assert cohort_of(tmp_path, text).cases[0].columns == {"DOB": "1947-03-11", "VHL": "1"}


def test_paths_do_not_depend_on_the_working_folder(tmp_path, monkeypatch):
    cohort_of(tmp_path, CLEAN)
    monkeypatch.chdir(tmp_path)
    assert find_cases("list.csv").cases[1].image == tmp_path / "ct/2.nii.gz"
    assert cohort_of(tmp_path, CLEAN.replace("ct/2", "~/2")).cases[1].image == Path.home() / "2.nii.gz"


@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.text(',;"\n\\\0~/ .a1', max_size=3)), max_size=6))
def test_a_damaged_list_gives_cases_or_an_input_error(tmp_path_factory, damage):
    text = CLEAN
    for place, inserted in damage:
        text = text[:place] + inserted + text[place + 1 :]
    try:
        cases = cohort_of(tmp_path_factory.mktemp("list"), text).cases
    except InputError:
        return
    assert all(case.case_id for case in cases)
    assert len({case.key for case in cases}) == len(cases)
