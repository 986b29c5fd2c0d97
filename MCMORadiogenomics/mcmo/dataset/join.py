"""A feature table's rows, each matched with what the label files say about its case or patient."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import pandas as pd

from mcmo.base import InputError
from mcmo.cohort import (
    CASE_ID,
    CASE_NAMES,
    EXCLUDE_REASON,
    PATIENT_ID,
    PATIENT_NAMES,
    PERSON_NAMES,
    PHASE,
    READER,
    id_columns,
    join_key,
    label_column,
    patients_of,
)
from mcmo.dataset.table import FeatureTable, cells_of
from mcmo.labels import LabelFile
from mcmo.tables import find_columns, fold, is_missing, is_set, loose_name, read_numbers, with_points

_EXTENSION = re.compile(r"(?:\.seg)?\.(?:nii|nrrd|nhdr|mh[ad]|dcm)(?:\.gz)?$", re.IGNORECASE)
_KIND_OF_FILE = re.compile(
    r"[-_ .](?:0000|ct|image|img|mask|seg|segmentation|label|roi)$|_segment_.*", re.IGNORECASE
)


@dataclass(frozen=True)
class Match:
    """How one label file joins the table."""

    file: LabelFile
    id_column: str
    keys: "pd.Series[str]"
    """For each row of the table, its id in the file, or ""."""
    unmatched: tuple[str, ...]
    """The file's ids that the table lacks."""


@dataclass(frozen=True)
class Joined:
    table: FeatureTable
    matches: list[Match]
    columns: pd.DataFrame
    """The text columns of the table and of every label sheet, for each row of the table."""
    disputes: dict[str, str]
    """By column, the refusal that its use meets because two sources disagree. Such a cell holds both."""
    notes: tuple[str, ...]

    @property
    def file_names(self) -> list[str]:
        return [self.table.source, *(match.file.name for match in self.matches if not match.file.only_fills)]

    @property
    def names(self) -> list[str]:
        """The columns, and the genes of the mutation files."""
        genes = [name for match in self.matches if match.file.from_variants for name in match.file.table]
        return list(dict.fromkeys([*self.columns, *genes]))

    def sources(self, gene: str) -> list[Match]:
        return [match for match in self.matches if label_column(gene, list(match.file.table))]

    def find(self, name: str) -> str:
        """The column that a user means by this name. One that is absent or disputed is refused."""
        found = find_columns([name], self.columns).get(name)
        if found is None:
            alike = get_close_matches(name, list(self.columns), n=1)
            advice = f"Did you mean {alike[0]}?" if alike else "Check its spelling."
            raise InputError(f"There is no column {name} in {self.table.source} or its label files. {advice}")
        if found in self.disputes:
            raise InputError(self.disputes[found])
        return found


def join_files(table: FeatureTable, files: Sequence[LabelFile], notes: Sequence[str]) -> Joined:
    """A label sheet may also say who the patient is, which set a case is in, or that it is excluded."""
    patients = table.patients.copy()
    matches = [_match(file, table, patients) for file in files]
    joined = Joined(table, matches, table.columns, disputes={}, notes=(*table.notes, *notes))
    for match in joined.matches:
        if not match.file.from_variants:
            joined = _with_sheet(joined, match)
    if PATIENT_ID in joined.columns and not id_columns(list(table.columns), PATIENT_NAMES):
        patients[:] = patients_of(table.case_ids, list(joined.columns[joined.find(PATIENT_ID)]))
    disputes = {name: text for name, text in joined.disputes.items() if name != PATIENT_ID}
    return replace(joined, columns=joined.columns.assign(**{PATIENT_ID: patients}), disputes=disputes)


def is_path(text: str) -> bool:
    return "/" in text or "\\" in text or bool(_EXTENSION.search(text))


def _match(file: LabelFile, table: FeatureTable, patients: "pd.Series[str]") -> Match:
    """Joins on whichever of the file's id columns finds the most rows."""
    cases = table.columns[CASE_ID].map(join_key)
    # Numbered cases and numbered patients: case 2 may be patient 1's, so an id alone does not say who.
    crossed = set(cases[(cases != patients) & cases.isin(patients)])
    matches = []
    for column in file.id_columns:
        known = set(file.keys(column)) - {""}
        kinds = [cases, patients]
        if crossed and loose_name(column) in PATIENT_NAMES:
            kinds = [patients]
        elif crossed and loose_name(column) in CASE_NAMES:
            kinds = [cases]
        elif known & crossed:
            raise InputError(
                f"The id {min(known & crossed)} in {file.name} is one patient's case id and "
                "another's patient id. Give the labels in a sheet whose id column is case_id or patient_id."
            )
        if not any(ids.isin(known).any() for ids in kinds):
            kinds = [max(_other_names(table, column), key=lambda ids: ids.isin(known).sum(), default=cases)]
        keys = pd.Series("", index=cases.index, dtype=object)
        for ids in reversed(kinds):
            keys = keys.mask(ids.isin(known), ids)
        matches.append(Match(file, column, keys, tuple(sorted(known.difference(*kinds)))))
    return max(matches, key=lambda match: (match.keys != "").sum())


def _other_names(table: FeatureTable, id_column: str) -> Iterator["pd.Series[str]"]:
    """What else may name the rows: a column that the file has too, a record number, or part of a path."""
    for name, cells in table.columns.items():
        if loose_name(name) in (loose_name(id_column), *PERSON_NAMES):
            yield cells.map(join_key)
        if name == CASE_ID or is_path(cells.iloc[0]):
            paths = cells.map(lambda cell: _EXTENSION.sub("", cell.replace("\\", "/")))
            folders = paths.map(lambda path: path.rpartition("/")[0])
            for whole in (paths, paths.map(lambda path: _KIND_OF_FILE.sub("", path)), folders):
                names = whole.map(lambda path: path.rpartition("/")[2])
                if names.nunique() == whole.nunique():  # or two sites each have a 001.nii
                    yield names.map(join_key)


def _with_sheet(joined: Joined, match: Match) -> Joined:
    """Merges a sheet's columns in. One that the table has too fills its gaps."""
    sheet, disputes = _one_row_per_id(match, joined.table)
    sheet = sheet.reindex(match.keys, fill_value="").set_axis(match.keys.index)
    same_as = find_columns(sheet, joined.columns)
    merged = dict(joined.columns.items())
    for name, theirs in sheet.items():
        column = same_as.get(name, name)
        ours = cells_of(joined.columns, column)
        if name in disputes:
            disputes[column] = disputes.pop(name)
        if column == EXCLUDE_REASON:
            merged[column] = ours.where(ours.map(is_set), theirs)
        elif name not in same_as:
            merged[column] = theirs
        else:
            stated = [_stated(cells) for cells in zip(ours, theirs, strict=True)]
            merged[column] = [" / ".join(values) for values in stated]
            clashes = [
                (case, both) for case, both in zip(joined.table.case_ids, stated, strict=True) if both[1:]
            ]
            if clashes:
                case, (first, second) = min(clashes)
                disputes[column] = (
                    f"The {column} of {case} is {first!r} in {joined.table.source} or an earlier sheet, but "
                    f"{second!r} in {match.file.name}. Correct one of them."
                )
    columns = pd.DataFrame(merged, index=match.keys.index, dtype=object)
    return replace(joined, columns=columns, disputes=joined.disputes | disputes)


def _one_row_per_id(match: Match, table: FeatureTable) -> tuple[pd.DataFrame, dict[str, str]]:
    """The sheet by id, and for each column in which an id has two values, the refusal."""
    file = match.file
    # A sheet with a row for each phase or reader may exclude only one of them, so it is not asked.
    per_scan = [EXCLUDE_REASON] if PHASE in file.table or READER in file.table else []
    tables_own = table.columns.columns.intersection([CASE_ID, PHASE, READER])
    sheet = file.table.drop(columns=[*tables_own, *per_scan], errors="ignore")
    keys = file.keys(match.id_column)
    is_used = keys.isin(set(match.keys) - {""})
    rows_by_key = keys[is_used].to_frame("key").groupby("key").indices
    columns, disputes = {}, {}
    for name, column in sheet[is_used].items():
        cells = list(column) if name in file.id_columns else with_points(column, file.notation)
        stated = {key: _stated(sorted(cells[row] for row in rows)) for key, rows in rows_by_key.items()}
        columns[name] = [" / ".join(values) for values in stated.values()]
        twice = [key for key, values in stated.items() if len(values) > 1]
        if twice:
            first, second = stated[twice[0]][:2]
            disputes[name] = f"{file.name} gives {twice[0]} two values of {name}: {first!r} and {second!r}."
    return pd.DataFrame(columns, index=list(rows_by_key), dtype=object), disputes


def _stated(cells: Sequence[str]) -> list[str]:
    """The different values among these cells: 3 and 3.0 are one, and a missing one is none."""
    filled = [cell for cell in dict.fromkeys(cells) if not is_missing(cell)]
    if len(filled) < 2:
        return filled
    values: dict[float | str, str] = {}
    for cell, number in zip(filled, read_numbers(filled).values, strict=True):
        values.setdefault(fold(cell) if pd.isna(number) else number, cell)
    return list(values.values())
