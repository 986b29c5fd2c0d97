"""Build a cohort list case by case. Every other row and column of the list stays as it is."""

import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path

import pandas as pd

from mcmo.base import InputError, StrPath, check_output
from mcmo.cohort.case_list import cases_in, list_columns, list_row, read_cells
from mcmo.cohort.cases import KIDNEY, LESION, Case
from mcmo.cohort.columns import CASE_ID, EXCLUDE_REASON, IMAGE, MASK, PHASE, READER
from mcmo.cohort.ids import read_id
from mcmo.imaging import Region, write_case
from mcmo.tables import clean, find_columns, fold, write_csv

CROP_MARGIN_MM = 40.0
"""Enough CT for any slice thickness, and to see which organ the tumour is in."""

_CASE_FOLDER = "cases"
_LONGEST_STEM = 40


def read_entries(list_path: StrPath) -> tuple[Case, ...]:
    """The list's cases; none if it does not exist yet."""
    return cases_in(_read(list_path), list_path).cases


def add_case(
    list_path: StrPath,
    case_id: str,
    region: Region,
    columns: Mapping[str, str] | None = None,
    *,
    replace: bool = False,
    row: int | None = None,
) -> Case:
    """Save the region, with any kidney, beside the list, and give it a row with these columns.

    A row with the same id, phase and reader is refused. With `replace`, the id's row gets the new files
    and keeps its other cells. Its old files stay, as another list may name them.
    """
    image, mask = _free_names(Path(list_path).parent / _CASE_FOLDER, case_id)
    # The saved segment holds only what was chosen, so one lesion needs no number.
    lesion = "all" if region.lesion == "all" and len(region.lesions_ml) > 1 else None
    case_id = read_id(clean(case_id), "This case")
    case = Case(case_id, image, mask, segment="1", lesion=lesion, columns=dict(columns or {}), row=row)
    frame = _with_case(list_path, case, replace)
    try:
        write_case(region, image, mask)
        write_csv(list_path, frame)
    except BaseException:
        image.unlink(missing_ok=True)
        mask.unlink(missing_ok=True)
        raise
    return next(listed for listed in read_entries(list_path) if listed.image.name == image.name)


def append_case(list_path: StrPath, case: Case) -> None:
    """Add a row for files that are already there."""
    write_csv(list_path, _with_case(list_path, case, replace=False))


def exclude_case(list_path: StrPath, case_id: str, reason: str, *, row: int | None = None) -> None:
    """Leave a case out of training, for a reason that the report counts. An empty one takes it back in.

    `row` is the case's `Case.row`, and is needed if its id has several.
    """
    frame = _read(list_path)
    row = _row_of(cases_in(frame, list_path).cases, case_id, row, list_path)
    _change(frame, row, {EXCLUDE_REASON: reason}, list_path)
    write_csv(list_path, frame)


def _read(list_path: StrPath) -> pd.DataFrame:
    path = Path(list_path)
    if path.exists() and path.stat().st_size:
        frame, _ = read_cells(path)
        return frame
    return pd.DataFrame(columns=[CASE_ID, IMAGE, MASK], dtype=object)


def _with_case(list_path: StrPath, case: Case, replace: bool) -> pd.DataFrame:
    if not case.case_id:
        raise InputError("Give the case an id.")
    frame = _read(list_path)
    cases, own = cases_in(frame, list_path).cases, list_columns(frame, list_path)
    alike = [other for other in cases if fold(other.case_id) == fold(case.case_id)]
    twin = next((other for other in alike if other.key[1:] == case.key[1:]), None)
    if replace and alike:
        row = _row_of(cases, alike[0].case_id, case.row or (twin.row if twin else None), list_path)
    elif twin:
        raise InputError(f"{twin.title} is already in {list_path}. Choose another id, or replace that case.")
    else:
        row = int(max(frame.index, default=1)) + 1
    cells = _outdated_choices(cases, row) | list_row(case, list_path)
    _change(frame, row, {own.get(name, name): cell for name, cell in cells.items()}, list_path)
    return frame


def _outdated_choices(cases: tuple[Case, ...], row: int) -> dict[str, str]:
    """Empty cells for the lesion and the kidney that a row chose among its old segments."""
    for case in cases:
        if case.row == row:
            return {name: "" for name, choice in ((LESION, case.lesion), (KIDNEY, case.kidney)) if choice}
    return {}


def _row_of(cases: tuple[Case, ...], case_id: str, row: int | None, list_path: StrPath) -> int:
    rows = [case.row for case in cases if case.case_id == case_id and case.row and row in (None, case.row)]
    if not rows:
        raise InputError(f"{case_id} is not in {list_path}, or has moved. Open the list again.")
    if len(rows) > 1:
        raise InputError(
            f"{case_id} is in several rows of {list_path}. Say which, by its {PHASE} and {READER}."
        )
    return rows[0]


def _change(frame: pd.DataFrame, row: int, cells: Mapping[str, str], list_path: StrPath) -> None:
    """Set the cells, and refuse a list that could not then be saved or read."""
    check_output(list_path)
    if Path(list_path).suffix.lower() != ".csv":
        raise InputError(f"Only a .csv list can be changed here. Save {list_path} as CSV, and open that.")
    spelled = find_columns(cells, list(frame))
    if row not in frame.index:
        frame.loc[row] = ""
    for name, cell in cells.items():
        column = spelled.get(name, name)
        if column not in frame:
            frame[column] = ""
        frame.loc[row, column] = clean(cell)
    cases_in(frame, list_path)


def _free_names(folder: Path, case_id: str) -> tuple[Path, Path]:
    """Names that every file system takes. The number also keeps Windows from reading CON as a device."""
    stem = re.sub(r"[^A-Za-z0-9]+", "_", case_id)[:_LONGEST_STEM].strip("_") or "case"
    pairs = ((folder / f"{stem}-{n}.nrrd", folder / f"{stem}-{n}.seg.nrrd") for n in count(1))
    return next(pair for pair in pairs if not any(path.exists() for path in pair))
