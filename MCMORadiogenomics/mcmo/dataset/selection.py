"""Which rows of a table train: not excluded, of one phase, and each tumour's primary reading."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, InputError, counted, listed
from mcmo.cohort import PHASE, READER, SPLIT, is_stability, primary_rows
from mcmo.dataset.table import CHANGED_CONTOUR, FeatureTable
from mcmo.tables import categories, fold

_TRAINING = frozenset({"train", "training", "training set", "development", "dev", "discovery", "derivation"})
_TEST = frozenset({"test", "testing", "test set", "holdout", "hold out", "held out", "external"})
_VALIDATION = frozenset({"validation", "validation set", "val", "valid"})


@dataclass(frozen=True)
class Selection:
    rows: list[int]
    """The table's rows that are used, in an order that the file's own order does not change."""
    primary_of: list[int | None]
    """For every row of the table, the primary reading of its tumour."""
    tumours: list[tuple[str, str]]
    """For every row of the table, a key that the phases and readings of one tumour share."""
    is_test: Bools
    phase: str | None
    phases: dict[str, int]
    """Patients by phase, the commonest first."""
    phase_problem: str | None
    """Why a phase must be chosen. Until then, `rows` has each patient's commonest phase."""
    flow: tuple[tuple[str, int], ...]
    notes: tuple[str, ...]


def select_rows(table: FeatureTable, patients: Sequence[str], phase: str | None) -> Selection:
    phases, readers = categories(table.text(PHASE)), table.text(READER)
    primary_of = primary_rows(table.case_ids, patients, phases, readers)
    reasons = [
        CHANGED_CONTOUR if is_stability(reader) else reason or ("" if primary == row else "second reading")
        for row, (reason, reader, primary) in enumerate(zip(table.left_out, readers, primary_of, strict=True))
    ]
    scans = {(patients[row], phases[row]) for row, reason in enumerate(reasons) if not reason}
    read = Counter(name for _, name in scans)
    by_phase = {name: read[name] for name in sorted(read, key=lambda name: (-read[name], name))}
    named = [name for name in by_phase if name]
    problem = None
    if phase and named:
        phase = _find_phase(table.source, phase, named)
        chosen = dict.fromkeys(patients, phase)
    else:
        chosen = dict(sorted(scans, key=lambda scan: (-read[scan[1]], scan[1]), reverse=True))
        if several := sorted(patient for patient, name in scans if name != chosen[patient]):
            problem = (
                f"{table.source} has several phases of one patient, such as {several[0]}, and a model learns "
                f"from one. Choose a phase with --phase: {listed(named)}."
            )
    for row, reason in enumerate(reasons):
        if not reason and phases[row] != chosen[patients[row]]:
            reasons[row] = "other phase" if phases[row] else "phase not stated"

    rows = [row for row, reason in enumerate(reasons) if not reason]
    if not rows:
        raise InputError(f"No row of {table.source} is left to train on: {listed(sorted(set(reasons)))}.")
    rows.sort(key=lambda row: (table.case_ids[row], _content(table.values[row])))
    used = Counter(phases[row] for row in rows)
    is_test, notes = _test_rows(table, patients, rows)
    if len(used) > 1 and not problem:
        mix = ", ".join(f"{count} {name or 'not stated'}" for name, count in sorted(used.items()))
        notes.append(f"The cases differ in contrast phase ({mix}) and train together. --phase picks one.")
    if repeated := sum(count > 1 for count in Counter(patients[row] for row in rows).values()):
        notes.append(f"There are several rows for {counted(repeated, 'patient')}. They stay in one fold.")
    return Selection(
        rows=rows,
        primary_of=primary_of,
        tumours=_tumours(table.case_ids, patients, phases, primary_of),
        is_test=is_test,
        phase=phase or (next(iter(used)) if len(used) == 1 else None) or None,
        phases={name: by_phase[name] for name in named},
        phase_problem=problem,
        flow=tuple(sorted(Counter(filter(None, categories(reasons))).items())),
        notes=tuple(notes),
    )


def _content(values: Floats) -> bytes:
    """Orders rows that share a case id, whatever the order of the columns."""
    return np.sort(values).tobytes()


def _find_phase(source: str, phase: str, named: Sequence[str]) -> str:
    for name in named:
        if fold(name) == fold(phase):
            return name
    raise InputError(f"{source} has no usable row of the phase {phase!r}. Its phases are {listed(named)}.")


def _tumours(
    case_ids: Sequence[str], patients: Sequence[str], phases: Sequence[str], primary_of: Sequence[int | None]
) -> list[tuple[str, str]]:
    """A patient's rows show one tumour, unless a scan has several; then the case id tells them apart."""
    in_scan = Counter((patients[row], phases[row]) for row, of in enumerate(primary_of) if of == row)
    several = {patient for (patient, _), count in in_scan.items() if count > 1}
    return [(who, case if who in several else "") for case, who in zip(case_ids, patients, strict=True)]


def _test_rows(table: FeatureTable, patients: Sequence[str], rows: Sequence[int]) -> tuple[Bools, list[str]]:
    """Any row of a patient may give the side. A validation set is the test set only if there is no other."""
    stated = [
        (patient, number, word)
        for patient, number, text, left_out in zip(
            patients,
            table.columns.index,
            categories(table.text(SPLIT)),
            table.left_out,
            strict=True,
        )
        if (word := fold(text).replace("-", " ")) and not left_out
    ]
    words = {word for _, _, word in stated}
    held_out = _TEST if words & _TEST else _VALIDATION
    sides: dict[str, bool] = {}
    for patient, number, word in stated:
        if word not in _TRAINING | _TEST | _VALIDATION:
            raise InputError(f"{table.source}, row {number}: the {SPLIT} is {word!r}. Write train or test.")
        if sides.setdefault(patient, word in held_out) != (word in held_out):
            raise InputError(
                f"Patient {patient} is in both the training and the test set of {table.source}. "
                f"Give all of a patient's rows the same {SPLIT}."
            )
    notes = []
    if words & _TEST and words & _VALIDATION:
        notes.append("The split's validation rows train too, as cross-validation takes their place.")
    if sides and (unstated := sum(patients[row] not in sides for row in rows)):
        notes.append(f"The {SPLIT} is empty for {counted(unstated, 'case')}, taken as training.")
    return np.array([sides.get(patients[row], False) for row in rows]), notes
