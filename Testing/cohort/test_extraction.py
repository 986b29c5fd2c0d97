import json
import os
import shutil

import numpy as np
import pytest

from mcmo.base.errors import InputError
from mcmo.base.files import atomic_path
from mcmo.cohort.extraction import extract_cohort
from mcmo.dataset import read_feature_table, survey_dataset
from mcmo.features.extract import extract_features
from mcmo.features.settings import FeatureSettings
from support.cohorts import read_rows, small_cohort, write_rows, write_scan
from support.phantom import as_image, ball, ct_values, saved


@pytest.fixture
def cohort(tmp_path):
    return small_cohort(tmp_path, VHL=["1", "0", ""])


@pytest.fixture
def table(tmp_path):
    return tmp_path / "features.csv"


def change(path, row, **cells):
    rows = read_rows(path)
    rows[row] |= cells
    write_rows(path, rows)


def stop_after(cases):
    def progress(stage, done, total):
        if done == cases:
            raise KeyboardInterrupt

    return progress


def test_the_table_holds_each_cases_own_features_to_the_last_digit(cohort, table):
    extract_cohort(cohort, table, settings=FeatureSettings(bin_width=10))
    read = read_feature_table(table)
    assert read.settings == FeatureSettings(bin_width=10)
    for row, values in zip(read_rows(cohort), read.values, strict=True):
        paths = [cohort.parent / row[name] for name in ("image", "mask")]
        assert dict(zip(read.feature_names, values, strict=True)) == extract_features(
            *paths, None, read.settings
        )
    assert [row["VHL"] for row in read_rows(table)] == ["1", "0", ""]
    assert sorted(path.name for path in table.parent.iterdir()) == ["cohort.csv", "features.csv", "scans"]


def test_failed_and_excluded_cases_keep_their_rows_and_are_counted_in_the_flow(tmp_path, table):
    cohort = small_cohort(tmp_path, 4, VHL="1010", exclude_reason=["", "motion", "no", ""])
    (tmp_path / "scans/P4.nii.gz").write_bytes(b"cut short")
    (tmp_path / "scans/P2.nii.gz").unlink()
    extraction = extract_cohort(cohort, table)
    assert [failure.case_id for failure in extraction.failures] == ["P4"]
    assert "P4.nii.gz" in extraction.failures[0].reason
    assert read_rows(table)[3]["mcmo_notes"].startswith("Image: ")
    dataset = survey_dataset(table).dataset
    assert dataset.case_ids == ("P1", "P3")
    assert {entry.reason: entry.rows for entry in dataset.left_out} == {
        "excluded: motion": 1,
        "excluded: extraction failed": 1,
    }


def test_an_interrupted_run_resumes_to_the_same_table(cohort, table):
    whole = extract_cohort(cohort, table.with_name("whole.csv")).path
    with pytest.raises(KeyboardInterrupt):
        extract_cohort(cohort, table, progress=stop_after(2))
    assert not table.exists()
    assert extract_cohort(cohort, table).reused == 2
    assert table.read_bytes() == whole.read_bytes()


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-40], lambda text: text[:-400] + text[-400:].replace("1", "2")]
)
def test_a_damaged_line_of_the_journal_is_measured_again(cohort, table, damage):
    with pytest.raises(KeyboardInterrupt):
        extract_cohort(cohort, table, progress=stop_after(2))
    journal = table.with_name(".features.csv.partial")
    journal.write_text(damage(journal.read_text()))
    assert extract_cohort(cohort, table).reused == 1


def test_a_second_run_measures_nothing_and_writes_the_same_bytes(cohort, table):
    before = extract_cohort(cohort, table, stability=True).path.read_bytes()
    assert extract_cohort(cohort, table, stability=True).reused == 3
    assert table.read_bytes() == before


def test_a_file_is_measured_again_when_only_its_content_has_changed(tmp_path, table):
    image, mask = tmp_path / "ct.mhd", tmp_path / "mask.nii"
    write_scan(image, mask)
    cohort = write_rows(tmp_path / "list.csv", [{"case_id": "P1", "image": image, "mask": mask}])
    before = extract_cohort(cohort, table).table
    voxels = image.with_suffix(".raw")
    stat = voxels.stat()
    voxels.write_bytes((ct_values() + 10).astype("<i2").tobytes())
    os.utime(voxels, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    after = extract_cohort(cohort, table).table
    assert float(after.intensity_mean[0]) == pytest.approx(float(before.intensity_mean[0]) + 10)


@pytest.mark.parametrize(
    "option", [{"settings": FeatureSettings(bin_width=10)}, {"segment": "1"}, {"stability": True}]
)
def test_every_case_is_measured_again_with_other_options(cohort, table, option):
    extract_cohort(cohort, table)
    assert extract_cohort(cohort, table, **option).reused == 0


def test_a_value_that_a_spreadsheet_rounded_is_measured_again(cohort, table):
    before = extract_cohort(cohort, table).path.read_bytes()
    change(table, 1, intensity_mean="120.1")
    assert extract_cohort(cohort, table).reused == 2
    assert table.read_bytes() == before


def test_changes_to_the_list_reach_the_table_without_measuring_or_a_backup(cohort, table):
    extract_cohort(cohort, table)
    write_rows(
        cohort, [{k: v for k, v in row.items() if k != "VHL"} | {"BAP1": "1"} for row in read_rows(cohort)]
    )
    extraction = extract_cohort(cohort, table)
    assert (extraction.reused, extraction.notes) == (3, ())
    assert "VHL" not in extraction.table
    assert list(extraction.table.BAP1) == ["1"] * 3


def test_columns_added_to_the_table_stay_with_their_cases(cohort, table):
    extract_cohort(cohort, table)
    rows = [row | {"grade": row["case_id"][1], "scanner": "S"} for row in read_rows(table)]
    write_rows(table, rows[::-1])
    for bin_width in (25, 10):
        extraction = extract_cohort(cohort, table, settings=FeatureSettings(bin_width=bin_width))
        assert [(row["grade"], row["scanner"]) for row in read_rows(table)] == [(n, "S") for n in "123"]
        assert extraction.notes == ("The columns that were added to the table are kept: grade.",)


LOSSES = {
    "a label typed into the table": lambda folder: change(folder / "features.csv", 2, VHL="1"),
    "a case that left the list": lambda folder: write_rows(
        folder / "cohort.csv", read_rows(folder / "cohort.csv")[:2]
    ),
    "a scan that has moved": lambda folder: (folder / "scans/P3.nii.gz").rename(folder / "P3.nii.gz"),
    "a mask that is damaged": lambda folder: (folder / "scans/P3-mask.nii.gz").write_bytes(b"cut short"),
    "a path that was deleted": lambda folder: change(folder / "cohort.csv", 2, image=""),
    "a case that is now excluded": lambda folder: change(folder / "cohort.csv", 2, exclude_reason="lost"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_table_that_would_lose_something_is_kept_once_under_another_name(cohort, table, loss):
    extract_cohort(cohort, table)
    LOSSES[loss](table.parent)
    before = table.read_bytes()
    assert "(P3). It is kept as features-earlier-1.csv" in extract_cohort(cohort, table).notes[0]
    assert extract_cohort(cohort, table).notes == ()
    assert [path.read_bytes() for path in table.parent.glob("features-*")] == [before]


def test_features_that_a_new_run_does_not_measure_are_kept_too(cohort, table):
    settings = FeatureSettings(pyradiomics_params={"featureClass": {"firstorder": ["Mean"]}})
    before = extract_cohort(cohort, table, settings=settings).path.read_bytes()
    extract_cohort(cohort, table)
    assert table.with_name("features-earlier-1.csv").read_bytes() == before


def test_one_lost_phase_of_a_case_is_noticed(tmp_path, table):
    cohort = small_cohort(tmp_path, 2, case_id=["P1", "P1"], phase=["early", "late"])
    before = extract_cohort(cohort, table).path.read_bytes()
    write_rows(cohort, read_rows(cohort)[:1])
    extract_cohort(cohort, table)
    assert table.with_name("features-earlier-1.csv").read_bytes() == before


def test_a_scan_that_the_list_follows_to_its_new_place_is_not_measured_again(cohort, table):
    before = extract_cohort(cohort, table).path.read_bytes()
    LOSSES["a scan that has moved"](table.parent)
    change(cohort, 2, image="P3.nii.gz")
    assert (extract_cohort(cohort, table).reused, table.read_bytes()) == (3, before)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("labels.csv", "not a table that mcmo extract wrote"),
        ("cohort.csv", "also an input"),
        ("t.xlsx", r"\.csv"),
    ],
)
def test_an_output_that_is_not_ours_is_refused(cohort, name, cause):
    labels = write_rows(cohort.with_name("labels.csv"), [{"case_id": "P1", "VHL": "1"}])
    with pytest.raises(InputError, match=cause):
        extract_cohort(cohort, cohort.with_name(name))
    assert read_rows(labels) == [{"case_id": "P1", "VHL": "1"}]


def test_the_table_is_kept_when_no_scan_can_be_reached(cohort, table):
    before = extract_cohort(cohort, table).path.read_bytes()
    (cohort.parent / "scans").rename(cohort.parent / "moved")
    with pytest.raises(InputError, match=r"3 cases failed\.\n  P1: .*no such file"):
        extract_cohort(cohort, table)
    assert table.read_bytes() == before


def test_an_id_like_a_formula_stays_text_and_resumes(cohort, table):
    change(cohort, 0, case_id="=1+1")
    extract_cohort(cohort, table)
    assert read_rows(table)[0]["case_id"] == "'=1+1"
    assert read_feature_table(table).case_ids[0] == "=1+1"
    assert extract_cohort(cohort, table).reused == 3


def test_a_second_reading_gets_its_dice_whatever_the_order_of_rows(cohort, table):
    saved(as_image(ball(8)), cohort.parent / "second.nii.gz")
    rows = [row | {"reader": "B"} for row in read_rows(cohort)]
    write_rows(cohort, [rows[0] | {"reader": "A", "mask": "second.nii.gz"}, *rows])
    expected = 2 * ball(8).sum() / (ball(8).sum() + ball(10).sum())
    dice = list(extract_cohort(cohort, table).table.mcmo_dice)
    assert (float(dice[0]), dice[1:]) == (pytest.approx(expected), ["", "", ""])

    saved(as_image(ball(8)), cohort.parent / rows[0]["mask"])
    assert extract_cohort(cohort, table).table.mcmo_dice[0] == "1"


@pytest.mark.parametrize(("case", "dice"), [("case0", 0.90), ("case1", 0.69)])
def test_kits23_is_a_second_reading_of_kits19(data, tmp_path, table, case, dice):
    folder = data / "ct/kidney" / case
    scan = {"case_id": case, "image": folder / "arterial.nii.gz", "segment": 2, "lesion": "all"}
    readings = {"KiTS19": folder / "mask.nii.gz", "KiTS23": next(folder.glob("*23*"))}
    cohort = write_rows(tmp_path / "list.csv", [scan | {"reader": r, "mask": m} for r, m in readings.items()])
    assert float(extract_cohort(cohort, table).table.mcmo_dice[1]) == pytest.approx(dice, abs=0.006)


def test_stability_rows_are_repeats_of_their_case_and_never_train(cohort, table):
    extract_cohort(cohort, table, stability=True)
    dataset = survey_dataset(table).dataset
    volume = dataset.feature_names.index("geometry_volume")
    repeats = dict(zip(dataset.repeat_names, dataset.repeats[:, :, volume].T, strict=True))
    assert len(set(dataset.case_ids)) == len(dataset.case_ids)
    assert np.all(repeats["mcmo:shrunk"] < dataset.values[:, volume])
    assert np.all(repeats["mcmo:grown"] > dataset.values[:, volume])
    assert np.all(repeats["mcmo:shifted_left"] == dataset.values[:, volume])


def test_pyradiomics_features_resume_too(cohort, table):
    settings = FeatureSettings(pyradiomics_params={"featureClass": {"firstorder": ["Mean"]}})
    extract_cohort(cohort, table, settings=settings)
    assert extract_cohort(cohort, table, settings=settings).reused == 3
    row = read_rows(table)[0]
    assert float(row["original_firstorder_Mean"]) == pytest.approx(ct_values()[ball()].mean())
    assert FeatureSettings.from_dict(json.loads(row["mcmo_settings"])) == settings


def test_the_draft_of_a_killed_run_is_cleared_away(cohort, table):
    with atomic_path(table) as draft:
        draft.touch()
    draft.touch()
    extract_cohort(cohort, table)
    assert not draft.exists()


@pytest.mark.parametrize("image", ["scans/../scans/P1.nii.gz", "copy.nii.gz"])
def test_cases_on_one_scan_are_one_patient_though_the_table_holds_no_path(tmp_path, table, image):
    cohort = small_cohort(tmp_path, VHL="110")
    assert "mcmo_scan" not in extract_cohort(cohort, table).table
    shutil.copy(cohort.parent / "scans/P1.nii.gz", cohort.with_name("copy.nii.gz"))
    change(cohort, 1, image=image, mask=saved(as_image(ball(7)), cohort.with_name("small.nii")))
    before = extract_cohort(cohort, table).path.read_bytes()
    assert (extract_cohort(cohort, table).reused, table.read_bytes()) == (3, before)
    first, second, third = (row["mcmo_scan"] for row in read_rows(table))
    assert first == second != third == ""
    assert len(set(survey_dataset(table).dataset.patient_ids)) == 2
