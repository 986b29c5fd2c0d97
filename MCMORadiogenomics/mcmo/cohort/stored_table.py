"""The feature table as extraction writes it, and what a later run can take from one that is there.

Each row's checksum has three parts: the fingerprint of its inputs, a hash of its case's measured values,
and a hash of the cells that came from extraction and the list. So a run knows what it may reuse, and what
the user has typed since.
"""

import json
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import pandas as pd

from mcmo.base import InputError, atomic_path
from mcmo.cohort.case_list import read_cells
from mcmo.cohort.cases import Case, key_of
from mcmo.cohort.columns import (
    CASE_ID,
    CHECKSUM,
    DICE,
    EXCLUDE_REASON,
    MEASURED_SEGMENT,
    NOTES,
    READER,
    SETTINGS,
)
from mcmo.cohort.identity import without_paths
from mcmo.cohort.measuring import AS_DRAWN, Cells, Measurement, digest
from mcmo.cohort.readings import STABILITY_PREFIX, is_stability, stability_reader
from mcmo.cohort.roles import is_radiomic
from mcmo.cohort.running import Failure
from mcmo.features import FeatureSettings
from mcmo.imaging import ACQUISITION_FIELDS
from mcmo.tables import column_key

FAILED = "extraction failed"
"""The `exclude_reason` of a case that could not be measured, by which the patient flow counts it."""

Outcome = Measurement | Failure | None
"""None is for a case that the user excluded."""

_LAST_COLUMNS = (MEASURED_SEGMENT, DICE, NOTES, CHECKSUM, SETTINGS)
_is_feature = cache(is_radiomic)


def rows_of(case: Case, outcome: Outcome, settings: FeatureSettings, kept: Cells) -> Iterator[Cells]:
    """The case's row, and one for each changed contour. `kept` fills what neither it nor its list gives."""
    if isinstance(outcome, Measurement):
        rows, sums = outcome.rows, [outcome.fingerprint, _values_digest(outcome.rows)]
    else:
        failure = {EXCLUDE_REASON: FAILED, NOTES: without_paths(outcome.reason, case)} if outcome else {}
        rows, sums = {AS_DRAWN: failure}, ["x", "x"]
    shadowed = set(ACQUISITION_FIELDS).intersection(map(column_key, case.columns))
    for variant, cells in rows.items():
        row = {CASE_ID: case.case_id, **case.columns, SETTINGS: json.dumps(settings.to_dict())}
        row |= {name: cell for name, cell in cells.items() if name not in shadowed}
        if variant != AS_DRAWN:
            row[READER] = stability_reader(variant)
        row[CHECKSUM] = "-".join([*sums, _row_digest(row)])
        yield row | {name: cell for name, cell in kept.items() if name not in row}


def table_of(rows: Sequence[Cells]) -> pd.DataFrame:
    """The rows as text, in an order of columns that does not depend on which were measured just now."""
    names = dict.fromkeys(name for row in rows for name in row)
    acquisition = [name for name in ACQUISITION_FIELDS if name in names]
    features = [name for name in names if _is_feature(name)]
    last = [name for name in _LAST_COLUMNS if name == NOTES or any(row.get(name) for row in rows)]
    placed = {CASE_ID, *acquisition, *features, *_LAST_COLUMNS}
    columns = [CASE_ID, *(name for name in names if name not in placed), *acquisition, *features, *last]
    return pd.DataFrame([[row.get(name, "") for name in columns] for row in rows], None, columns, object)


@dataclass(frozen=True)
class EarlierTable:
    """What the output held when the run began."""

    path: Path
    rows: list[Cells]

    @classmethod
    def at(cls, path: Path) -> "EarlierTable":
        """A file there that extraction did not write is refused."""
        if not path.exists() or not path.stat().st_size:
            return cls(path, [])
        with suppress(InputError):
            frame = read_cells(path)
            if {CASE_ID, CHECKSUM} <= set(frame):
                return cls(path, frame.to_dict("records"))
        raise InputError(
            f"{path} exists, and is not a table that mcmo extract wrote. Choose another name, or delete it."
        )

    def measurements(self) -> dict[str, Measurement]:
        """By fingerprint, those whose values are as they were written."""
        groups: dict[tuple[str, ...], dict[str, Cells]] = {}
        for row in self.rows:
            reader = row.get(READER, "")
            variant = reader.removeprefix(STABILITY_PREFIX) if is_stability(reader) else AS_DRAWN
            groups.setdefault(tuple(row[CHECKSUM].split("-")[:2]), {})[variant] = _measured(row)
        return {
            sums[0]: Measurement(sums[0], rows)
            for sums, rows in groups.items()
            if sums[-1] == _values_digest(rows)
        }

    def rows_for(self, cases: Sequence[Case]) -> list[Cells]:
        """Each case's row, or an empty one. Only a phase or reader that the cohort gives tells rows apart."""
        given = {CASE_ID, *(name for case in cases for name in case.columns)}
        rows = {key_of({name: row[name] for name in given & row.keys()}): row for row in self._readings()}
        return [rows.get(case.key, {}) for case in cases]

    def back_up_if_lost_in(self, new_rows: Iterable[Cells]) -> Path | None:
        """Copy the table aside if the new one lacks one of its cases, or anything that the user typed."""
        by_case: dict[str, list[Cells]] = {}
        for row in new_rows:
            by_case.setdefault(row[CASE_ID], []).append(row)
        if all(_survives(row, by_case.get(row[CASE_ID], [])) for row in self.rows):
            return None
        names = (self.path.with_stem(f"{self.path.stem}-earlier-{number}") for number in count(1))
        backup = next(name for name in names if not name.exists())
        with atomic_path(backup) as draft:
            shutil.copyfile(self.path, draft)
        return backup

    def _readings(self) -> Iterator[Cells]:
        return (row for row in self.rows if not is_stability(row.get(READER, "")))


def fingerprint_in(row: Cells) -> str:
    return row.get(CHECKSUM, "").partition("-")[0]


def cells_to_keep(row: Cells, given: Collection[str]) -> Cells:
    """The scanner's settings, and what the user added in columns that the cohort does not give."""
    names = _typed(row) if row and _is_edited(row) else {}
    names |= {name: row[name] for name in ACQUISITION_FIELDS if row.get(name)}
    taken = {CASE_ID, *map(column_key, given)}
    return {name: cell for name, cell in names.items() if column_key(name) not in taken}


def _survives(row: Cells, successors: list[Cells]) -> bool:
    typed = _typed(row) if _is_edited(row) else {}
    return any(all(new.get(name) == cell for name, cell in typed.items()) for new in successors)


def _typed(row: Cells) -> Cells:
    """The cells that a user may have filled in."""
    return {
        name: cell
        for name, cell in row.items()
        if cell and name not in _LAST_COLUMNS and not _is_feature(name) and cell != FAILED
    }


def _measured(row: Cells) -> Cells:
    return {n: cell for n, cell in row.items() if _is_feature(n) or n in (MEASURED_SEGMENT, DICE, NOTES)}


def _is_edited(row: Cells) -> bool:
    return row[CHECKSUM].rpartition("-")[-1] != _row_digest(row)


def _row_digest(row: Cells) -> str:
    return digest(_filled({n: cell for n, cell in _typed(row).items() if n not in ACQUISITION_FIELDS}))


def _values_digest(rows: dict[str, Cells]) -> str:
    return digest({variant: _filled(_measured(cells)) for variant, cells in rows.items()})


def _filled(cells: Cells) -> Cells:
    """Cells as they are after being written and read."""
    return {name: " ".join(cell.split()) for name, cell in cells.items() if cell}
