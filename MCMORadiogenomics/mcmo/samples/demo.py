"""Every step, on synthetic scans."""

from pathlib import Path

from mcmo.base import InputError, Progress, write_text
from mcmo.cohort import extract_cohort
from mcmo.features import FeatureSettings, region_for
from mcmo.imaging import write_case
from mcmo.learning import check_seed
from mcmo.model import CaseResult
from mcmo.report import CONTEXT_MM, write_case_report, write_report
from mcmo.samples.synthetic import synthetic_case, write_cohort, write_multicentre_cohort
from mcmo.study import Study, StudyOptions, Workers, save_with_record, train_model

NEW_CASE_ID = "new-case"
_NOTICE = "SYNTHETIC.txt"


def run_demo(folder: Path, seed: int, n_jobs: int, progress: Progress | None) -> tuple[Study, CaseResult]:
    """Write a cohort, extract it, validate and save a model, and predict a case that it has not seen."""
    _claim(folder, seed)
    table, model_file = folder / "features.csv", folder / "model.json"
    cohort = write_cohort(folder, seed=seed, progress=progress)
    extract_cohort(cohort, table, settings=FeatureSettings(), n_jobs=n_jobs, progress=progress)

    options, workers = StudyOptions(seed=seed), Workers(n_jobs, progress)
    model, study = train_model(table, options, workers, "The demonstration model", "trying the software")
    save_with_record(model, study, model_file)
    write_report(study, folder / "study.html", progress)

    region = region_for(*synthetic_case(seed), context_mm=CONTEXT_MM, with_kidney=True)
    write_case(region, folder / f"{NEW_CASE_ID}.nrrd", folder / f"{NEW_CASE_ID}.seg.nrrd")
    result = model.predict_region(region)
    write_case_report(result, NEW_CASE_ID, folder / "case.html")
    return study, result


def write_multicentre_demo(folder: Path, seed: int, progress: Progress | None) -> tuple[Path, Path]:
    _claim(folder, seed)
    return write_multicentre_cohort(folder, seed=seed, progress=progress)


def _claim(folder: Path, seed: int) -> None:
    """The demonstration's files have ordinary names, so it must not land among the user's own."""
    check_seed(seed)
    if folder.is_dir() and any(folder.iterdir()) and not (folder / _NOTICE).exists():
        raise InputError(
            f"{folder} holds other files, which the demonstration could overwrite. Name a new folder."
        )
    notice = (
        f"mcmo demo (seed {seed}) made everything here from synthetic data, and overwrites it on each run.\n"
    )
    write_text(folder / _NOTICE, notice)
