"""The cases of a cohort, before anything is measured."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mcmo.cohort.columns import CASE_ID, EXCLUDE_REASON, PATIENT_ID, PHASE, READER
from mcmo.tables import fold, is_missing, is_set

LESION, KIDNEY = "lesion", "kidney"

Key = tuple[str, str, str]


@dataclass(frozen=True)
class Case:
    """One outline on one scan."""

    case_id: str
    image: Path
    mask: Path
    segment: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """Its other cells in the list. They may identify the patient, until `without_identity`."""
    row: int | None = None
    """Its row in a cohort list, as a spreadsheet numbers it."""
    problem: str = ""
    """Why it cannot be measured, where that is plain before its files are read."""
    lesion: str | None = None
    kidney: str | None = None
    drawn_on: Path | None = None
    """The CT of another phase, from which the outline is carried to `image`."""
    drawn_in: str = ""
    """That CT's phase."""

    @property
    def outline(self) -> tuple[Path, str | None, str]:
        """What tells one tumour's outline from another's."""
        return self.mask, self.segment, self.lesion or "1"

    @property
    def patient_id(self) -> str:
        return self._reserved(PATIENT_ID)

    @property
    def phase(self) -> str:
        return self._reserved(PHASE)

    @property
    def reader(self) -> str:
        return self._reserved(READER)

    @property
    def exclude_reason(self) -> str:
        reason = self.columns.get(EXCLUDE_REASON, "")
        return reason if is_set(reason) else ""

    @property
    def key(self) -> Key:
        return key_of({CASE_ID: self.case_id, **self.columns})

    @property
    def title(self) -> str:
        return title_of(self.case_id, (self.phase, self.reader))

    def _reserved(self, name: str) -> str:
        text = self.columns.get(name, "")
        return "" if is_missing(text) else text


@dataclass(frozen=True)
class Cohort:
    cases: tuple[Case, ...]
    notes: tuple[str, ...] = ()

    @property
    def included(self) -> tuple[Case, ...]:
        return tuple(case for case in self.cases if not case.exclude_reason)

    def with_notes(self, notes: Iterable[str]) -> "Cohort":
        return Cohort(self.cases, (*self.notes, *notes))


def title_of(case_id: str, details: Iterable[str]) -> str:
    """The id, with details such as the phase and reader where it does not tell them."""
    untold = [text for text in details if text and text not in case_id]
    return f"{case_id} ({', '.join(untold)})" if untold else case_id


def key_of(row: Mapping[str, str]) -> Key:
    """What tells one row from another: a case id may recur in other phases and for other readers."""
    return row.get(CASE_ID, ""), fold(row.get(PHASE, "")), fold(row.get(READER, ""))
