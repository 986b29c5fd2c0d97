"""What a run takes from the table that is already there, and how it loses nothing of it."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from mcmo.base import InputError, atomic_path, listed
from mcmo.cohort.case_list import read_cells
from mcmo.cohort.cases import Case, Key, key_of
from mcmo.cohort.columns import CASE_ID, CHECKSUM, READER
from mcmo.cohort.extraction.measuring import AS_DRAWN, Cells, Measurement
from mcmo.cohort.extraction.table import features_in, measured_cells, row_digest, typed_cells, values_digest
from mcmo.cohort.readings import STABILITY_PREFIX, is_stability
from mcmo.imaging import ACQUISITION_FIELDS
from mcmo.tables import loose_name


class EarlierTable:
    def __init__(self, path: Path, rows: list[Cells], cases: Sequence[Case]) -> None:
        self._path, self._cases, self._rows = path, cases, rows
        given = {CASE_ID}.union(*(case.columns for case in cases))
        self._given = set(map(loose_name, given))
        self._row_of: dict[Key, Cells] = {}
        for row in self._rows:
            if _variant(row) == AS_DRAWN:
                # Only a phase or reader that the cohort gives tells rows apart.
                self._row_of[key_of({name: row[name] for name in given & row.keys()})] = row

    def measurements(self) -> dict[Key, Measurement]:
        """Those whose values are as they were written."""
        variants: dict[str, dict[str, Cells]] = defaultdict(dict)
        for row in self._rows:
            variants[_fingerprint(row)][_variant(row)] = measured_cells(row)
        found = {}
        for key, row in self._row_of.items():
            rows = variants[_fingerprint(row)]
            if f"-{values_digest(rows)}-" in row[CHECKSUM]:
                found[key] = Measurement(_fingerprint(row), rows)
        return found

    def cells_to_keep(self, case: Case) -> Cells:
        """The scanner's settings, and what the user added in columns that the cohort does not give."""
        row = self._row_of.get(case.key, {})
        cells = _edits(row) | {name: row[name] for name in ACQUISITION_FIELDS if row.get(name)}
        return {name: cell for name, cell in cells.items() if loose_name(name) not in self._given}

    def kept_notes(self) -> list[str]:
        kept = dict.fromkeys(name for case in self._cases for name in self.cells_to_keep(case))
        added = [name for name in kept if name not in ACQUISITION_FIELDS]
        return [f"The columns that were added to the table are kept: {listed(added)}."] if added else []

    def back_up_if_lost_in(self, new_rows: Iterable[Cells]) -> list[str]:
        """Copy the table aside, with a note, if the new one lacks a case, a measurement or an edit."""
        before, after = _by_case(self._rows), _by_case(new_rows)
        lost = [case_id for case_id, rows in before.items() if not _survive(rows, after[case_id])]
        if not lost:
            return []
        names = (self._path.with_stem(f"{self._path.stem}-earlier-{number}") for number in count(1))
        backup = next(name for name in names if not name.exists())
        with atomic_path(backup) as draft:
            shutil.copyfile(self._path, draft)
        return [
            f"The earlier table had rows, features or edits that this one lacks ({listed(lost)}). "
            f"It is kept as {backup.name}."
        ]


def earlier_rows(path: Path) -> list[Cells]:
    if not path.exists() or not path.stat().st_size:
        return []
    frame, _ = read_cells(path)
    if not {CASE_ID, CHECKSUM} <= set(frame):
        raise InputError(f"{path} has lost its {CASE_ID} or {CHECKSUM} column. Choose another name.")
    return frame.to_dict("records")


def _fingerprint(row: Cells) -> str:
    return row[CHECKSUM].partition("-")[0]


def _variant(row: Cells) -> str:
    reader = row.get(READER, "")
    return reader.removeprefix(STABILITY_PREFIX) if is_stability(reader) else AS_DRAWN


def _edits(row: Cells) -> Cells:
    """All that may have been typed into a row that is not as it was written."""
    return {} if row.get(CHECKSUM, "").endswith(row_digest(row)) else typed_cells(row)


def _by_case(rows: Iterable[Cells]) -> dict[str, list[Cells]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row[CASE_ID]].append(row)
    return grouped


def _survive(rows: list[Cells], successors: list[Cells]) -> bool:
    if _feature_counts(rows) - _feature_counts(successors):
        return False
    return all(any(edits.items() <= new.items() for new in successors) for edits in map(_edits, rows))


def _feature_counts(rows: list[Cells]) -> Counter[str]:
    """In how many of a case's phases and readings each feature has a value."""
    return Counter(name for row in rows if _variant(row) == AS_DRAWN for name in features_in(row))
