"""Find a cohort's cases, in whichever form it comes."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from mcmo.base import InputError, Progress, StrPath
from mcmo.cohort.case_list import LIST_NAME, read_case_list
from mcmo.cohort.cases import Case, Cohort
from mcmo.imaging import parse_lesion
from mcmo.tables import as_text


def find_cases(
    source: StrPath | Cohort,
    segment: str | None = None,
    *,
    lesion: int | str | None = None,
    kidney: str | None = None,
    keep_patient_ids: bool = False,
    progress: Progress | None = None,
) -> Cohort:
    """The cases of a cohort list or a folder.

    Args:
        source: A cohort list; or a folder that holds one as cohort.csv, nnU-Net's imagesTr and labelsTr,
            images and masks, a folder per case, or DICOM at any depth.
        segment: The tumour's name or label value, for cases whose row does not give it.
        lesion: Likewise, which of several tumours in the segment: 2 for the second largest, or "all".
        kidney: Likewise, the kidney's name or label value.
        keep_patient_ids: Name cases by DICOM patient id even where the files are not de-identified.
    """
    given = {
        "segment": as_text(segment),
        "lesion": None if lesion is None else str(parse_lesion(lesion)),
        "kidney": as_text(kidney),
    }
    cohort = source if isinstance(source, Cohort) else _read(source, given, keep_patient_ids, progress)
    return Cohort(tuple(_filled(case, given) for case in cohort.cases), cohort.notes)


def list_in(source: StrPath) -> Path:
    """The list that stands for a folder, or else the source itself."""
    path = Path(source, LIST_NAME)
    return path if os.path.isfile(path) else Path(source)  # noqa: PTH113 (never raises)


def _read(
    source: StrPath, given: dict[str, Any], keep_patient_ids: bool, progress: Progress | None
) -> Cohort:
    path = list_in(source).absolute()  # workers may have another working folder
    try:
        if path.is_dir():
            from mcmo.cohort.folders import cases_in_folder  # pydicom is slow to import

            cohort = cases_in_folder(path, given["segment"], given["kidney"], keep_patient_ids, progress)
        else:
            cohort = read_case_list(path)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    if not cohort.cases:
        raise InputError(
            f"No cases were found in {path}. Give a list with the columns case_id, image and mask; or a "
            "folder with imagesTr and labelsTr, a folder per case, or DICOM with its SEG or RTSTRUCT."
        )
    return cohort


def _filled(case: Case, given: dict[str, Any]) -> Case:
    """The case with what was given for the whole cohort, where it says nothing itself."""
    lacking = {name: value for name, value in given.items() if value and not getattr(case, name)}
    return replace(case, **lacking) if lacking else case
