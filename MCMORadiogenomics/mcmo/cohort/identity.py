"""Keeping who a patient is out of case ids, feature tables and pages."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mcmo.base import InputError, listed, option
from mcmo.cohort.cases import Case, Cohort
from mcmo.cohort.columns import PATIENT_ID, RESERVED
from mcmo.cohort.harmless import Counts, is_harmless, is_proper_name, is_remark_or_date
from mcmo.cohort.ids import patients_of
from mcmo.tables import UNNAMED, find_columns, read_categories

_MOSTLY = 0.75


def without_identity(
    cohort: Cohort, keep: str | Iterable[str] = (), written: Sequence[Mapping[str, str]] = ()
) -> Cohort:
    """The cohort with only the columns that may go into an output, and notes that name the others.

    Args:
        keep: Columns to carry whatever they hold.
        written: The rows of the table that the output replaces. A value that it holds is never dropped.
    """
    cases, patients = cohort.cases, patients_in(cohort.cases)
    names = list(dict.fromkeys(name for case in cases for name in case.columns))
    kept = _columns_named(keep, names)
    columns, dropped, stand_ins = {}, [], []
    for name in names:
        cells = [case.columns.get(name, "") for case in cases]
        values = read_categories(cells)
        held = {row.get(name, "") for row in written} - {""}
        new = {cell for cell, value in zip(cells, values, strict=True) if value and cell not in held}
        if name in kept or _may_be_carried(name, values, cases, patients) or (held and not new):
            columns[name] = cells
            continue
        dropped.append(name)
        if held:
            columns[name] = ["" if cell in new else cell for cell in cells]
        if name == PATIENT_ID:
            others = pseudonyms(name, values, cases)
            columns[name] = [
                other if cell in new else cell for cell, other in zip(cells, others, strict=True)
            ]
            stand_ins.append(name)
        elif _links_patients(values, patients):
            stand_ins.append(f"{name.replace(UNNAMED, 'column_')}_pseudonym")
            columns[stand_ins[-1]] = pseudonyms(name, values, cases)
    rows = [{name: cells[row] for name, cells in columns.items()} for row in range(len(cases))]
    carried = tuple(replace(case, columns=row) for case, row in zip(cases, rows, strict=True))
    return Cohort(carried, cohort.notes).with_notes(_notes(dropped, stand_ins, cases))


def patients_in(cases: Sequence[Case]) -> list[str]:
    return patients_of([case.case_id for case in cases], [case.patient_id for case in cases])


def pseudonyms(column: str, values: Sequence[str], cases: Sequence[Case]) -> list[str]:
    """A stand-in for each value, made from the first case that has it. The value itself plays no part."""
    first: dict[str, str] = {}
    for value, case in sorted(zip(values, cases, strict=True), key=lambda pair: pair[1].key):
        if value not in first:
            # In decimal digits, by which training knows an id.
            first[value] = f"pseudonym-{int(pseudonym(repr((column, case.key)), length=10), 16):013}"
    return [first[value] if value else "" for value in values]


def without_paths(text: str, case: Case) -> str:
    """A message about a case, fit to be stored."""
    files = {case.drawn_on or Path(): "The other phase", case.image: "Image", case.mask: "Mask"}
    files.pop(Path(), None)
    for path in sorted(files, key=lambda path: -len(str(path))):
        text = text.replace(str(path), files[path])
    # Exports often name each slice after the patient.
    for folder in filter(os.path.isdir, files):
        for file in folder.rglob("*"):
            if len(file.name) > 4:
                text = text.replace(file.name, "[file]")
    return text


def without_folders(note: str, files: Iterable[str]) -> str:
    """A note that may go into a report. Folders are named after users and patients."""
    for file in sorted(files, key=len, reverse=True):
        note = note.replace(file, Path(file).name)
    return note


def pseudonym(uid: str, length: int = 8) -> str:
    """Never make one from a record number or a name: unlike a DICOM UID, those can all be tried."""
    return hashlib.sha256(uid.encode()).hexdigest()[:length]


def _columns_named(keep: str | Iterable[str], names: Sequence[str]) -> set[str]:
    """Names may be joined by commas, unless a column's own name has the comma."""
    wanted = []
    for text in [keep] if isinstance(keep, str) else keep:
        wanted += [text] if find_columns([text], names) else text.split(",")
    found = find_columns(wanted, names)
    absent = [name for name in wanted if name not in found]
    if absent:
        raise InputError(
            f"{option('keep')} names {listed(absent)}, which is not a column that the cohort can carry. "
            f"Those are: {listed(names, most=30) or 'none'}."
        )
    return set(found.values())


def _may_be_carried(name: str, values: Sequence[str], cases: Sequence[Case], patients: Sequence[str]) -> bool:
    if name == PATIENT_ID:  # labels are joined by it
        return not any(map(is_proper_name, values)) or _has_names_for_ids(cases)
    return name in RESERVED or is_harmless(name, _patient_counts(values, cases, patients))


def _patient_counts(values: Sequence[str], cases: Sequence[Case], patients: Sequence[str]) -> Counts:
    """Counted within one phase and reader, since a patient's other rows may have ids of their own."""
    holders = defaultdict(set)
    for value, case, patient in zip(values, cases, patients, strict=True):
        if value:
            holders[value, case.key[1:]].add(patient)
    counts: Counter[str] = Counter()
    for (value, _), own in holders.items():
        counts[value] = max(counts[value], len(own))
    return counts


def _links_patients(values: Sequence[str], patients: Sequence[str]) -> bool:
    """Whether the values join rows that the ids do not. A few equal dates or remarks are chance."""
    counts = Counter(value for value, _ in set(zip(values, patients, strict=True)) if value)
    sharing = sum(count for count in counts.values() if count > 1)
    if sum(map(is_remark_or_date, counts)) * 2 > len(counts):
        return sharing >= _MOSTLY * counts.total()
    return sharing > 0


def _has_names_for_ids(cases: Iterable[Case]) -> bool:
    return any(is_proper_name(case.case_id) for case in cases)


def _notes(dropped: list[str], stand_ins: list[str], cases: Sequence[Case]) -> list[str]:
    notes = []
    if dropped:
        notes.append(
            f"Left out, as they could identify patients: {listed(dropped, most=len(dropped))}. "
            f"To carry a column, name it in {option('keep')}."
        )
    if stand_ins:
        notes.append(f"Rows that share such a value stay linked, by pseudonyms in {listed(stand_ins)}.")
    if _has_names_for_ids(cases):
        notes.append("Some ids look like people's names, and ids appear in all output. Use study numbers.")
    return notes
