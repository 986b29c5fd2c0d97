import json
import subprocess
import sys

import pytest

from support.cohorts import read_rows, small_cohort, write_scan


def test_one_case_prints_its_features(data, run_mcmo):
    case = data / "ct/kidney/case0"
    words = ["extract", case / "arterial.nii.gz", case / "mask.nii.gz", "--segment", "2"]
    assert len(run_mcmo(*words).out.splitlines()) == 43
    result = json.loads(
        run_mcmo(*words, "--json", "--pyradiomics-params", data / "tables/ccrcc_params.yaml").out
    )
    assert result["features"]["original_firstorder_Mean"] == pytest.approx(121.101238)
    assert result["notes"] == []


def test_one_case_needs_no_library_for_tables_or_pages(tmp_path):
    files = [tmp_path / "ct.nii", tmp_path / "mask.nii"]
    write_scan(*files)
    script = (
        "import sys; from mcmo.cli.main import main; assert main(sys.argv[1:]) == 0; "
        "assert not {'pandas', 'joblib', 'jinja2', 'tqdm'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, "extract", *files], check=True, capture_output=True)


def test_a_kidney_that_nothing_measures_is_pointed_out(tmp_path, run_mcmo):
    files = [tmp_path / "ct.nii", tmp_path / "mask.nii"]
    write_scan(*files)
    assert "--families renal" in run_mcmo("extract", *files, "--kidney", "2").err


def test_a_failed_case_is_listed_and_shows_in_the_exit_status(tmp_path, run_mcmo):
    cohort = small_cohort(tmp_path, exclude_reason=["", "", "motion"])
    (tmp_path / "scans/P1-mask.nii.gz").unlink()
    finished = run_mcmo("extract", "--cohort", cohort, "-o", tmp_path / "features.csv", "--json")
    result = json.loads(finished.out)
    assert finished.status == 1
    assert [result[count] for count in ("cases", "measured", "excluded")] == [3, 1, 1]
    assert [failure["case_id"] for failure in result["failures"]] == ["P1"]
    assert "Failed: P1: " in finished.err


def test_a_folder_is_saved_as_a_list_that_gives_the_same_table(tmp_path, run_mcmo):
    for seed, name in enumerate("AB"):
        write_scan(tmp_path / "cases" / name / "ct.nii", tmp_path / "cases" / name / "mask.nii", seed)
    saved, first, second = (tmp_path / name for name in ("list.csv", "first.csv", "second.csv"))
    assert run_mcmo("extract", "--cohort", tmp_path / "cases", "--save-list", saved).status == 0
    assert read_rows(saved)[0] == {
        "case_id": "A",
        "image": "cases/A/ct.nii",
        "mask": "cases/A/mask.nii",
        "segment": "",
    }
    run_mcmo("extract", "--cohort", tmp_path / "cases", "-o", first)
    run_mcmo("extract", "--cohort", saved, "-o", second)
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "either IMAGE and MASK"),
        ("ct.nii", "either IMAGE and MASK"),
        ("ct.nii mask.nii --cohort cohort.csv", "either IMAGE and MASK"),
        ("ct.nii mask.nii -o t.csv", "--output goes with --cohort"),
        ("--cohort cohort.csv", "-o features.csv"),
        ("--cohort absent.csv -o t.csv", "absent.csv"),
        ("--cohort cohort.csv -o t.csv --report t.csv", "Two outputs would both be written"),
        ("--cohort cohort.csv -o t.csv --report scans/P1.nii.gz", "not a contact sheet"),
        ("--cohort cohort.csv -o t.xlsx --save-list copy.csv", "must end in .csv"),
        ("--cohort cohort.csv -o t.csv --keep age", "--keep names age"),
        ("--cohort cohort.csv -o t.csv --lesion second", "--lesion takes a number"),
        ("ct.nii mask.nii --keep age", "--keep goes with --cohort"),
        ("--cohort scans --save-list cohort.csv", "may hold your edits"),
    ],
)
def test_a_command_that_cannot_work_is_refused_before_anything_is_written(
    tmp_path, monkeypatch, run_mcmo, words, cause
):
    monkeypatch.chdir(small_cohort(tmp_path, 1).parent)
    before = set(tmp_path.iterdir())
    finished = run_mcmo("extract", *words.split())
    assert (finished.status, set(tmp_path.iterdir())) == (2, before)
    assert cause in finished.err
