"""A feature table's rows, each matched with what the label files say about its case or patient."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcmo.base import Bools, Floats, InputError
from mcmo.cohort import (
    CASE_NAMES,
    EXCLUDE_REASON,
    PATIENT_ID,
    PATIENT_NAMES,
    PHASE,
    READER,
    SPLIT,
    find_columns,
    id_columns,
    join_key,
    patients_of,
    read_id,
)
from mcmo.dataset.table import FeatureTable
from mcmo.labels import LabelFile, agreed_label, label_column, labels_by_id
from mcmo.tables import fold, is_missing, is_set, squash


@dataclass(frozen=True)
class Match:
    """How one label file joins the table."""

    file: LabelFile
    id_column: str
    keys: list[str]
    """For each row of the table, its id in the file, or ""."""
    unmatched: tuple[str, ...]
    """The file's ids that the table lacks."""


@dataclass(frozen=True)
class Joined:
    table: FeatureTable
    patients: list[str]
    matches: list[Match]

    @property
    def names(self) -> list[str]:
        """The text columns of the table and of every label file."""
        others = (name for match in self.matches for name in match.file.columns)
        return list(dict.fromkeys([*self.table.columns, *others]))

    def sources(self, gene: str) -> list[Match]:
        return [match for match in self.matches if label_column(gene, list(match.file.columns))]

    def file_labels(self, gene: str) -> tuple[Floats, Bools]:
        """For each row, the label files' label, and whether any of them has its id."""
        sources = self.sources(gene)
        labels = [labels_by_id(m.file, m.id_column, gene, only=set(m.keys)) for m in sources]
        values = [
            agreed_label(
                gene,
                case,
                [
                    (m.file, by_id.get(m.keys[row], math.nan))
                    for m, by_id in zip(sources, labels, strict=True)
                ],
            )
            for row, case in enumerate(self.table.case_ids)
        ]
        found = [any(keys) for keys in zip(*(match.keys for match in sources), strict=True)]
        return np.array(values), np.array(found)

    def column(self, name: str) -> list[str] | None:
        """A column of the table or the label files, in any letter case. Values that disagree are refused."""
        own = find_columns([name], list(self.table.columns))
        found = [(self.table.source, self.table.text(own[name]))] if own else []
        found += [(m.file.name, cells) for m in self.matches if (cells := _file_column(m, name)) is not None]
        if not found:
            return None
        merged = []
        for row, case in enumerate(self.table.case_ids):
            stated = [(source, cells[row]) for source, cells in found if not is_missing(cells[row])]
            for source, text in stated[1:]:
                if not _same(text, stated[0][1]):
                    raise InputError(
                        f"The {name} of {case} is {stated[0][1]!r} in {stated[0][0]} but {text!r} in "
                        f"{source}. Correct one of them."
                    )
            merged.append(stated[0][1] if stated else found[0][1][row])
        return merged


def join_files(table: FeatureTable, files: Sequence[LabelFile]) -> Joined:
    """A label sheet may also say who the patient is, which set a case is in, or that it is excluded."""
    stated = id_columns(list(table.columns), PATIENT_NAMES)
    patient_ids = table.text(stated[0] if stated else PATIENT_ID)
    patients = patients_of(table.case_ids, [read_id(text, table.source) for text in patient_ids])
    joined = Joined(table, patients, [_match(file, table.case_ids, patients) for file in files])
    design = {EXCLUDE_REASON: reasons} if any(reasons := _exclusions(joined)) else {}
    if sides := joined.column(SPLIT):
        design[SPLIT] = sides
    if not stated and (from_sheet := joined.column(PATIENT_ID)):
        patients = patients_of(table.case_ids, from_sheet)
    return Joined(replace(table, columns=table.columns.assign(**design)), patients, joined.matches)


def _exclusions(joined: Joined) -> list[str]:
    """A sheet with a row for each phase or reader may exclude only one of them, so it is not asked."""
    by_case = [match for match in joined.matches if not {PHASE, READER} & set(match.file.columns)]
    columns = filter(None, (_file_column(match, EXCLUDE_REASON) for match in by_case))
    rows = zip(joined.table.text(EXCLUDE_REASON), *columns, strict=True)
    return [next(filter(is_set, reasons), "") for reasons in rows]


def _match(file: LabelFile, case_ids: Sequence[str], patients: Sequence[str]) -> Match:
    """Joins on whichever of the file's id columns finds the most rows."""
    cases = list(map(join_key, case_ids))
    patient_set = set(patients)
    # Numbered cases and numbered patients: case 2 may be patient 1's, so an id alone does not say who.
    crossed = [case for case, own in zip(cases, patients, strict=True) if case != own and case in patient_set]
    matches = []
    for column, ids in file.ids.items():
        known = set(map(join_key, ids)) - {""}
        kinds = [cases, patients]
        if crossed and squash(column) in PATIENT_NAMES:
            kinds = [patients]
        elif crossed and squash(column) in CASE_NAMES:
            kinds = [cases]
        elif known.intersection(crossed):
            raise InputError(
                f"The id {min(known.intersection(crossed))} in {file.name} is one patient's case id and "
                "another's patient id. Give the labels in a sheet whose id column is case_id or patient_id."
            )
        keys = [next((key for key in row if key in known), "") for row in zip(*kinds, strict=True)]
        unmatched = tuple(sorted(known.difference(*kinds)))
        matches.append(Match(file, column, keys, unmatched))
    return max(matches, key=lambda match: sum(map(bool, match.keys)))


def _file_column(match: Match, name: str) -> list[str] | None:
    file = match.file
    if not (found := find_columns([name], list(file.columns))):
        return None
    used = set(match.keys) - {""}
    by_id: dict[str, str] = {}
    for key, text in sorted(
        zip(map(join_key, file.ids[match.id_column]), file.columns[found[name]], strict=True)
    ):
        if key in used and not is_missing(text) and not _same(by_id.setdefault(key, text), text):
            raise InputError(f"{file.name} gives {key} two values of {name}: {by_id[key]!r} and {text!r}.")
    return [by_id.get(key, "") for key in match.keys]


def _same(first: str, second: str) -> bool:
    try:
        return float(first.replace(",", ".")) == float(second.replace(",", "."))
    except ValueError:
        return fold(first) == fold(second)
