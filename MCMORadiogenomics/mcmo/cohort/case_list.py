"""Cohort lists: a row per case, with its id and the paths of its CT and its mask."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from mcmo.base import InputError, StrPath, listed, option
from mcmo.cohort.carrying import with_carried_outlines
from mcmo.cohort.cases import KIDNEY, LESION, Case, Cohort, Key
from mcmo.cohort.columns import (
    CASE_ID,
    IMAGE,
    LIST_COLUMNS,
    MASK,
    PATIENT_ID,
    READER,
    SEGMENT,
    SYNTHETIC,
    id_columns,
    open_case_table,
)
from mcmo.cohort.ids import is_summary, read_id
from mcmo.cohort.list_choices import with_choices
from mcmo.cohort.readings import is_stability
from mcmo.features import describe_feature
from mcmo.tables import find_columns, is_missing, loose_name, name_words, with_points, write_csv

LIST_NAME = "cohort.csv"
"""The list that stands for the folder that holds it."""

_IMAGE_WORDS = ("image", "images", "img", "ct", "scan", "imaging", "volume", "dicom")
_MASK_WORDS = ("mask", "masks", "segmentation", "seg", "labelmap", "roi", "rtstruct", "contour", "label")
_ENDINGS = ("", "path", "file", "filename", "filepath", "folder", "dir")
_FILE_NAMES = {
    IMAGE: {word + ending for word in _IMAGE_WORDS for ending in _ENDINGS},
    MASK: {word + ending for word in _MASK_WORDS for ending in _ENDINGS},
}


def read_cells(path: StrPath) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """A table as text that means the same in a comma-separated file, and notes on how it was read."""
    table = open_case_table(path, [*_FILE_NAMES[IMAGE], *_FILE_NAMES[MASK]])
    frame = table.read()
    for name in frame.columns.drop([*LIST_COLUMNS, *id_columns(table.header)], errors="ignore"):
        frame[name] = with_points(frame[name], table.notation)
    return frame, table.notes


def read_case_list(path: StrPath) -> Cohort:
    frame, notes = read_cells(path)
    return cases_in(frame, path).with_notes(notes)


def cases_in(frame: pd.DataFrame, path: StrPath) -> Cohort:
    """The cases in the cells of the list at `path`."""
    own = list_columns(frame, path)
    others = [name for name in frame if name not in (*own.values(), SEGMENT) and not _is_derived(name)]
    cases = tuple(_cases(frame, Path(path), own, others))
    _refuse_repeats(cases, path)
    cohort = with_choices(cases, path)
    return Cohort(with_carried_outlines(cohort.cases), (*cohort.notes, *_shared_outline_notes(cohort.cases)))


def list_columns(frame: pd.DataFrame, path: StrPath) -> dict[str, str]:
    """Which columns serve as `case_id`, `image` and `mask`."""
    names = list(frame)
    found = {CASE_ID: id_columns(names)[:1]} | {role: _file_columns(frame, role) for role in _FILE_NAMES}
    for role, columns in found.items():
        if len(columns) != 1:
            cause = f"any of {listed(columns)} could be the {role}" if columns else f"it has no {role} column"
            raise InputError(
                f"{path} cannot be read as a cohort list: {cause}. Name three columns case_id, image and "
                f"mask; its columns are {listed(names)}."
            )
    return {role: columns[0] for role, columns in found.items()}


def write_case_list(path: StrPath, cases: Iterable[Case]) -> None:
    write_csv(path, pd.DataFrame([list_row(case, path) for case in cases], dtype=object))


def list_row(case: Case, list_path: StrPath) -> dict[str, str]:
    """The cells from which the case would be read again."""
    row = {
        CASE_ID: case.case_id,
        IMAGE: _path_cell(case.image, list_path),
        MASK: "" if case.drawn_on else _path_cell(case.mask, list_path),
        SEGMENT: case.segment or "",
        **case.columns,
    }
    spelled = find_columns([LESION, KIDNEY], row)
    for name, choice in ((LESION, case.lesion), (KIDNEY, case.kidney)):
        column = spelled.get(name, name)
        if choice and not row.get(column):
            row[column] = choice
    return row


def _path_cell(file: Path, list_path: StrPath) -> str:
    """A path as a list holds it: relative if the file lies under the list's folder, so both can be moved."""
    if file == Path():
        return ""
    whole, folder = Path(os.path.abspath(file)), os.path.abspath(Path(list_path).parent)  # noqa: PTH100
    return (whole.relative_to(folder) if whole.is_relative_to(folder) else whole).as_posix()


def _file_columns(frame: pd.DataFrame, role: str) -> list[str]:
    if role in frame:
        return [role]
    named = [name for name in frame if loose_name(name) in _FILE_NAMES[role]]
    # "label" and "volume" may as well hold numbers.
    return [name for name in named if any(re.search(r"[\\/]|\.[A-Za-z]", cell) for cell in frame[name])]


def _is_derived(name: str) -> bool:
    """Results of an earlier extraction would pass for this one's."""
    is_record = name_words(name)[:1] in (["mcmo"], ["diagnostics"]) and name != SYNTHETIC
    return is_record or describe_feature(name) is not None


def _cases(frame: pd.DataFrame, path: Path, own: dict[str, str], others: list[str]) -> Iterator[Case]:
    for number, row in frame.to_dict("index").items():
        where, case_id = f"{path}, row {number}", row[own[CASE_ID]]
        absent = [role for role in _FILE_NAMES if is_missing(row[own[role]])]
        if len(absent) == len(_FILE_NAMES) and _is_remark(case_id, row.values()):
            continue
        if not case_id:
            raise InputError(f"{where} has no {own[CASE_ID]}. Give every case an id.")
        columns = {name: row[name] for name in others}
        if PATIENT_ID in columns:
            columns[PATIENT_ID] = read_id(columns[PATIENT_ID], where)
        if is_stability(row.get(READER, "")):
            raise InputError(f"{where}: {row[READER]} is a name that {option('stability')} uses. Rename it.")
        yield Case(
            case_id=read_id(case_id, where),
            image=_file(row[own[IMAGE]], path),
            mask=_file(row[own[MASK]], path),
            segment=None if is_missing(row.get(SEGMENT, "")) else row[SEGMENT],
            columns=columns,
            row=number,
            problem=f"The list names no {' and no '.join(absent)} for it." if absent else "",
        )


def _is_remark(case_id: str, cells: Iterable[str]) -> bool:
    """Whether a row with no files is a total or a footnote, and not a patient who lacks a scan."""
    a_sentence = len(case_id.split()) > 2 and sum(map(bool, cells)) == 1
    return not case_id[:1].isalnum() or is_summary(case_id) or a_sentence


def _file(cell: str, list_path: Path) -> Path:
    """Windows' "Copy as path" adds quotes, and its backslashes separate nothing elsewhere."""
    if is_missing(cell):
        return Path()
    text = cell.strip('"').replace("\\", "/")
    return Path.home() / text[2:] if text.startswith("~/") else list_path.parent / text


def _refuse_repeats(cases: Iterable[Case], path: StrPath) -> None:
    seen: dict[Key, Case] = {}
    for case in cases:
        first = seen.setdefault(case.key, case)
        if first is not case:
            raise InputError(
                f"{path} lists {case.title} twice, in rows {first.row} and {case.row}. Give each tumour its "
                "own case_id, or tell the rows apart in a phase or reader column."
            )


def _shared_outline_notes(cases: Iterable[Case]) -> list[str]:
    seen: dict[object, Case] = {}
    pairs = []
    for case in cases:
        if not (case.problem or case.exclude_reason):
            first = seen.setdefault((case.image, case.outline), case)
            if first is not case:
                pairs.append(f"{first.title} and {case.title}")
    return [f"These cases have the same image and mask, as if copied: {listed(pairs)}."] if pairs else []
