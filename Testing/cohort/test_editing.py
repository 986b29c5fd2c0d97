import pytest

from mcmo.base.errors import InputError
from mcmo.cohort import editing
from mcmo.cohort.editing import CROP_MARGIN_MM, add_case, exclude_case, read_entries
from mcmo.cohort.extraction import extract_cohort
from mcmo.features.extract import measure
from mcmo.features.settings import FeatureSettings
from mcmo.imaging.load import load_region
from support.cohorts import read_rows
from support.phantom import as_image, ball, ct_values

TYPED = "ID;Image;Mask;Name;vhl;size\nP1;a.nii;b.nii;Secret;1;4,5\nP2;c.nii;d.nii;Hidden;0;3,25\n"


def region(radius_mm=10.0):
    return load_region(as_image(ct_values()), as_image(ball(radius_mm)), margin_mm=CROP_MARGIN_MM)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study" / "cohort.csv"


@pytest.fixture
def typed(tmp_path):
    path = tmp_path / "typed.csv"
    path.write_text(TYPED)
    return path


def test_an_added_case_can_be_moved_and_extracted_with_other_settings(path, tmp_path):
    assert read_entries(path) == ()
    add_case(path, " P1 ", region(), {"VHL": "1"})
    moved, settings = path.parent.rename(tmp_path / "moved"), FeatureSettings(slice_thickness=10)
    (row,) = read_rows(extract_cohort(moved, tmp_path / "features.csv", settings=settings).path)
    assert (row["case_id"], row["VHL"]) == ("P1", "1")
    assert all(
        float(row[name]) == pytest.approx(value) for name, value in measure(region(), settings).items()
    )


def test_any_id_gets_files_of_its_own_inside_the_cohort(path):
    ids = ["../up", "a/b", "a:b", "=1+1", "肾", "肝", "x" * 300]
    cases = [add_case(path, case_id, region()) for case_id in ids]
    assert [case.case_id for case in read_entries(path)] == ids
    assert {file for case in cases for file in (case.image, case.mask)} == set(
        (path.parent / "cases").iterdir()
    )
    assert len({case.mask for case in cases}) == len(ids)


@pytest.mark.parametrize(("case_id", "cause"), [("P1", "already in"), ("p1", "already in"), (" ", "an id")])
def test_a_taken_or_empty_id_is_refused_and_changes_nothing(typed, case_id, cause):
    with pytest.raises(InputError, match=cause):
        add_case(typed, case_id, region())
    assert (typed.read_text(), list(typed.parent.iterdir())) == (TYPED, [typed])


def test_replacing_changes_the_files_and_keeps_the_users_columns(typed):
    case = add_case(typed, "P1", region(8), {"VHL": "0"}, replace=True)
    assert load_region(case.image, case.mask, case.segment).mask.sum() == ball(8).sum()
    assert [(row["ID"], row["Name"], row["vhl"], row["size"]) for row in read_rows(typed)] == [
        ("P1", "Secret", "0", "4.5"),
        ("P2", "Hidden", "0", "3.25"),
    ]


def test_a_case_is_excluded_and_taken_back(typed):
    exclude_case(typed, "P2", "motion")
    assert [case.exclude_reason for case in read_entries(typed)] == ["", "motion"]
    exclude_case(typed, "P2", "")
    assert [case.exclude_reason for case in read_entries(typed)] == ["", ""]


def test_an_id_in_several_rows_needs_its_row(path):
    _, late = (add_case(path, "P1", region(), {"phase": phase}) for phase in ("early", "late"))
    with pytest.raises(InputError, match="several rows"):
        exclude_case(path, "P1", "motion")
    with pytest.raises(InputError, match="twice"):
        add_case(path, "P1", region(), {"phase": "early"}, replace=True, row=late.row)
    exclude_case(path, "P1", "motion", row=late.row)
    assert [(case.phase, case.exclude_reason) for case in read_entries(path)] == [
        ("early", ""),
        ("late", "motion"),
    ]


def test_a_list_that_cannot_be_saved_leaves_no_files_behind(typed, monkeypatch):
    def locked(*_):
        raise InputError("Open in a spreadsheet.")

    monkeypatch.setattr(editing, "write_csv", locked)
    with pytest.raises(InputError, match="spreadsheet"):
        add_case(typed, "P3", region())
    assert not list((typed.parent / "cases").iterdir())


def test_a_list_in_another_format_is_not_rewritten(typed):
    with pytest.raises(InputError, match="as CSV"):
        exclude_case(typed.rename(typed.with_suffix(".tsv")), "P1", "motion")
