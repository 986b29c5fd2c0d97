"""Rows that are related, whatever links them. Each must never test a model that the other trained.

A sure link makes two rows one patient. One that may be chance only keeps them in one fold.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcmo.base import Bools, Floats, InputError, Ints, counted, listed, numbered, option
from mcmo.cohort import (
    CASE_ID,
    PATIENT_ID,
    PATIENT_NAMES,
    PERSON_NAMES,
    SCAN,
    counts_rows,
    holds_ids,
    join_key,
)
from mcmo.dataset.join import Joined
from mcmo.dataset.likeness import Likeness, identical_rows
from mcmo.dataset.roles import IMAGE_HASHES, may_hold_ids
from mcmo.tables import loose_name, read_categories, read_numbers

_MOST_ROWS_OF_A_PATIENT = 10
_FEWEST_VALUES = 8
_NOTEWORTHY_SHARE = 0.2
_DECIMAL = re.compile(r"-?\d*\.\d+")


class _Groups:
    """Sets of patients that grow by merging."""

    def __init__(self, patients: Iterable[str]) -> None:
        self._members = {patient: [patient] for patient in patients}

    def merge(self, patients: Iterable[str], most: float = np.inf) -> bool:
        """Whether they were apart, and are now one group of no more than `most`."""
        groups = {self.name(patient): self._members[patient] for patient in patients}
        if len(groups) < 2 or sum(map(len, groups.values())) > most:
            return False
        first, *others = (groups[name] for name in sorted(groups))
        for other in others:
            first.extend(other)
            self._members.update(dict.fromkeys(other, first))
        return True

    def name(self, patient: str) -> str:
        return self._members[patient][0]


def link_patients(joined: Joined, declared: Collection[str]) -> Joined:
    """Rows that share an id or an image become one patient. `declared` columns are known to be neither."""
    patients = list(joined.columns[PATIENT_ID])
    groups, likeness = _Groups(patients), Likeness(joined.table.features)
    for match in joined.matches:
        for rows in _rows_by_value(list(match.keys), patients).values():
            groups.merge(patients[row] for row in rows)
    notes = []
    for name, cells in _possible_links(joined.columns.drop(columns=list(declared))).items():
        sets = _rows_by_value(cells, list(map(groups.name, patients)))
        if _is_sure(name, sets, likeness):
            merged = [groups.merge(patients[row] for row in rows) for rows in _plausible(sets, name)]
            if any(merged):
                notes.append(
                    f"Rows that share a value of {name} count as one patient. If it is neither an id nor an "
                    f"image, name it in {option('by')}."
                )
    columns = joined.columns.assign(**{PATIENT_ID: list(map(groups.name, patients))})
    return replace(joined, columns=columns, notes=(*joined.notes, *notes))


def link_copies(cases: pd.DataFrame, values: Floats, is_test: Bools) -> tuple[tuple[str, ...], list[str]]:
    """Each case's patient, now that one scan under two names counts as one."""
    patients, case_ids = list(cases[PATIENT_ID]), list(cases[CASE_ID])
    groups, pairs = _Groups(patients), []
    for first, second in identical_rows(values):
        if groups.merge([patients[first], patients[second]]):
            pairs.append(f"{case_ids[first]} and {case_ids[second]}")
            if is_test[first] != is_test[second]:
                raise InputError(
                    f"{pairs[-1]} have identical features, but one trains and the other tests. Exclude one."
                )
    note = f"These cases have identical features, so each pair counts as one patient: {listed(pairs, 4)}."
    return tuple(map(groups.name, patients)), [note] if pairs else []


class Folds(NamedTuple):
    groups: Ints
    """A number that rows of one fold share."""
    chance_links: dict[str, int]
    tied_to_training: Bools


def link_folds(patients: Sequence[str], values: Floats, columns: pd.DataFrame, is_test: Bools) -> Folds:
    """Training rows are linked from training rows alone, so that a test set changes no model."""
    names, links = _chance_groups(patients, values, columns)
    tied_to_training = is_test & pd.Series(names).isin(names[~is_test]).to_numpy()
    if is_test.any() and not is_test.all():
        training = list(compress(patients, ~is_test))
        names[~is_test], own_links = _chance_groups(training, values[~is_test], columns[~is_test])
        links = own_links | links
    return Folds(numbered(list(names)), links, tied_to_training)


def _chance_groups(
    patients: Sequence[str], values: Floats, columns: pd.DataFrame
) -> tuple[np.ndarray, dict[str, int]]:
    """Each row's group, and how many patients each kind of link has tied."""
    groups, likeness = _Groups(patients), Likeness(pd.DataFrame(values, copy=False))
    # Chains of chance links must not grow into a group that no fold can hold.
    most = max(_MOST_ROWS_OF_A_PATIENT / 2, len(set(patients)) / 10)
    tied: dict[str, set[str]] = {}

    def tie(reason: str, sets: Iterable[Sequence[int]]) -> None:
        for rows in sets:
            related = [patients[row] for row in rows]
            if groups.merge(related, most):
                tied.setdefault(reason, set()).update(related)

    for name, cells in _possible_links(columns).items():
        sets = _rows_by_value(cells, patients)
        measured = any(map(_DECIMAL.fullmatch, sets))
        if len(sets) >= _FEWEST_VALUES and not measured and likeness.are_alike(_plausible(sets, name)):
            tie(f"the same {name}", _plausible(sets, name))
    tie("nearly the same features", likeness.near_copies())
    names = np.array(list(map(groups.name, patients)), dtype=object)
    return names, {reason: len(who) for reason, who in tied.items()}


def fold_notes(folds: Folds, patients: Sequence[str]) -> list[str]:
    """A few chance links are usual, and need no word unless they cross the split."""
    links, tied_to_training, notes = folds.chance_links, folds.tied_to_training, []
    for reason, count in links.items():
        if count >= _NOTEWORTHY_SHARE * len(set(patients)):
            notes.append(
                f"{counted(count, 'patient')} have {reason} as another. Such rows stay in one fold. If they "
                f"are one patient's, say so in a {PATIENT_ID} column."
            )
    if tied_to_training.any():
        notes.append(
            f"{counted(int(tied_to_training.sum()), 'test case')} may be related to training cases, by "
            f"{' or '.join(links)}. This can be chance."
        )
    return notes


def _possible_links(columns: pd.DataFrame) -> dict[str, list[str]]:
    """The columns that no known name exempts, those with the most values first."""
    found = {}
    for name in sorted(set(columns) - {CASE_ID, PATIENT_ID}):
        if may_hold_ids(name):
            found[name] = [join_key(cell.replace("\\", "/")) for cell in read_categories(columns[name])]
    return dict(sorted(found.items(), key=lambda item: -len(set(item[1]))))


def _rows_by_value(cells: Sequence[str], patients: Sequence[str]) -> dict[str, list[int]]:
    """One row of each patient who has that value, as a value is bound to repeat within a patient."""
    rows: dict[str, dict[str, int]] = {}
    for row, (cell, patient) in enumerate(zip(cells, patients, strict=True)):
        if cell:
            rows.setdefault(cell, {}).setdefault(patient, row)
    return {cell: list(rows[cell].values()) for cell in sorted(rows)}


def _plausible(sets: dict[str, list[int]], name: str) -> list[list[int]]:
    """The values that repeat, less any placeholder such as 0 or "anonymous"."""
    others = sorted(map(len, sets.values()))[:-1]
    most = np.inf if name == SCAN else max(_MOST_ROWS_OF_A_PATIENT / 2, 3 * max(others, default=0))
    return [rows for rows in sets.values() if 1 < len(rows) <= most]


def _is_sure(name: str, sets: dict[str, list[int]], likeness: Likeness) -> bool:
    repeated = _plausible(sets, name)
    if not repeated:
        return False
    if name == SCAN or (len(sets) > 2 and loose_name(name) in (*PATIENT_NAMES, *PERSON_NAMES, *IMAGE_HASHES)):
        return True
    cells = [cell for cell, rows in sets.items() for _ in rows]
    if holds_ids(cells):
        return True
    # Plain numbers may start again at each site, and any word may be a category, so the features must agree.
    size, count = Counter(map(len, sets.values())).most_common(1)[0]
    is_regular = count >= max(_FEWEST_VALUES, 0.9 * len(sets)) and 1 < size <= max(3, len(sets) / 5)
    is_numbering = counts_rows(read_numbers(cells).values)
    return (is_regular or is_numbering) and likeness.are_alike(repeated)
