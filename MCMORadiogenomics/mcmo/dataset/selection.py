"""Which rows of a table train: not excluded, of one phase, and each tumour's primary reading."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mcmo.base import InputError, Stored, counted, listed, option
from mcmo.cohort import CASE_ID, EXCLUDE_REASON, PATIENT_ID, PHASE, READER, is_stability, primary_rows
from mcmo.dataset.join import Joined
from mcmo.dataset.names import split_names
from mcmo.dataset.phases import pair_phases
from mcmo.dataset.table import CHANGED_CONTOUR, EXCLUDED, cells_of
from mcmo.features import in_scan_order
from mcmo.tables import read_categories, read_category

FURTHER_PHASE = "further phase of a case that is used"
_UNPAIRED = "several tumours, and no case id that pairs their phases"


@dataclass(frozen=True)
class LeftOut(Stored):
    """Rows that neither train nor test, for one reason."""

    reason: str
    rows: int
    patients: int
    users_text: bool
    """Whether the reason quotes the table, and so may identify a patient."""


@dataclass(frozen=True)
class Selection:
    rows: pd.DataFrame
    """Every row of the table, by number: its case_id, patient_id, phase and reader, and

    unusable   why it is not a measured tumour, or ""
    left_out   why it does not train or test, or ""
    primary    the row of the primary reading of its tumour and phase, or -1
    tumour     a number that the phases and readings of one tumour share
    """
    scans: pd.DataFrame
    """For each case that trains or tests, its row in each phase that lies side by side; mostly just one.

    The file's own order does not change the order of the cases.
    """
    phase: str | None
    phases: dict[str, int]
    """Patients by phase, the commonest first."""
    phase_problem: str | None
    """Why a phase must be chosen. Until then, each patient's commonest phase is used."""
    notes: tuple[str, ...]

    @cached_property
    def used(self) -> pd.Index:
        """The row that stands for each case."""
        return pd.Index(self.scans.iloc[:, 0]).rename(None)

    @cached_property
    def cases(self) -> pd.DataFrame:
        return self.rows.loc[self.used]

    @property
    def phases_used(self) -> dict[str, int]:
        """Patients by phase."""
        counts = self.rows.loc[self.scans.to_numpy().ravel()].groupby(PHASE)[PATIENT_ID].nunique()
        return {phase: int(count) for phase, count in counts.items() if phase}

    @property
    def combinable_phases(self) -> list[str]:
        """The phases that some patient has together with another."""
        scans = self.rows[(self.rows["unusable"] == "") & (self.rows[PHASE] != "")]
        has_several = scans.groupby(PATIENT_ID)[PHASE].transform("nunique") > 1
        return in_scan_order(sorted(set(scans.loc[has_several, PHASE])))

    @cached_property
    def left_out(self) -> tuple[LeftOut, ...]:
        reasons = np.array(read_categories(self.rows["left_out"]))
        entries = []
        for reason, patients in self.rows[PATIENT_ID].groupby(reasons):
            if reason:
                users_text = reason.startswith(EXCLUDED)
                entries.append(LeftOut(str(reason), len(patients), patients.nunique(), users_text))
        return tuple(entries)


def select_rows(joined: Joined, phases: Sequence[str]) -> Selection:
    """`phases` are texts that name none, one or several."""
    source = joined.table.source
    rows = _with_tumours(_with_primary_readings(_described_rows(joined)))
    scans = rows[rows["left_out"] == ""].drop_duplicates([PATIENT_ID, PHASE])
    patients_by_phase = scans[PHASE].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    named = {name: int(count) for name, count in patients_by_phase.items() if name}
    wanted = split_names(phases, named)

    problem = None
    if wanted and (named or len(wanted) > 1):
        wanted = in_scan_order(_find_phase(source, phase, list(named)) for phase in wanted)
        is_chosen = rows[PHASE].isin(wanted)
    else:
        commonest_first = scans.sort_values(PHASE, key=patients_by_phase.index.get_indexer)
        is_chosen = rows[PHASE] == rows[PATIENT_ID].map(commonest_first.groupby(PATIENT_ID)[PHASE].first())
        several = scans.loc[scans.duplicated(PATIENT_ID), PATIENT_ID]
        if len(several):
            problem = (
                f"{source} has several phases of one patient, such as {several.min()}. Choose a phase with "
                f"{option('phase')}, or several to use side by side: {listed(list(named))}."
            )
    is_other = (rows["left_out"] == "") & ~is_chosen
    rows.loc[is_other, "left_out"] = np.where(rows[PHASE] == "", "phase not stated", "other phase")[is_other]
    rows, partners = _with_phases_paired(rows, wanted) if len(wanted) > 1 else (rows, None)

    cases = rows[rows["left_out"] == ""]
    if cases.empty:
        raise InputError(f"No row of {source} is left to train on: {listed(sorted(set(rows['left_out'])))}.")
    used = _in_order(cases, joined.table.features)
    only_phase = cases[PHASE].iloc[0] if cases[PHASE].nunique() == 1 else None
    return Selection(
        rows=rows,
        scans=used.to_frame() if partners is None else partners.loc[used],
        phase=",".join(wanted) or only_phase or None,
        phases=named,
        phase_problem=problem,
        notes=_notes(cases, mentions_phases=not problem),
    )


def _described_rows(joined: Joined) -> pd.DataFrame:
    rows = joined.columns[[CASE_ID, PATIENT_ID]].copy()
    rows[PHASE] = read_categories(joined.table.text(PHASE))
    rows[READER] = joined.table.text(READER)
    rows["unusable"] = joined.table.why_left_out(cells_of(joined.columns, EXCLUDE_REASON))
    return rows.astype(object)


def _with_primary_readings(rows: pd.DataFrame) -> pd.DataFrame:
    positions = primary_rows(*(list(rows[name]) for name in (CASE_ID, PATIENT_ID, PHASE, READER)))
    numbers = list(rows.index)
    rows = rows.assign(primary=[-1 if position is None else numbers[position] for position in positions])
    is_second = (rows["unusable"] == "") & (rows["primary"] != rows.index)
    left_out = rows["unusable"].mask(is_second, "second reading")
    return rows.assign(left_out=left_out.mask(rows[READER].map(is_stability), CHANGED_CONTOUR))


def _with_tumours(rows: pd.DataFrame) -> pd.DataFrame:
    """A patient's rows show one tumour, unless a scan has several; then the case id tells them apart."""
    primaries = rows[rows["primary"] == rows.index]
    with_several = primaries.loc[primaries.duplicated([PATIENT_ID, PHASE]), PATIENT_ID]
    names = rows[CASE_ID].where(rows[PATIENT_ID].isin(with_several), "")
    return rows.assign(tumour=rows.groupby([PATIENT_ID, names]).ngroup())


def _with_phases_paired(rows: pd.DataFrame, phases: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Keeps the first phase of each tumour that has them all, so that no absence can become a signal.

    Also gives, by that row, the tumour's row in each phase.
    """
    open_rows = rows[rows["left_out"] == ""]
    pairs = pair_phases(list(open_rows[CASE_ID]), list(open_rows[PATIENT_ID]), list(open_rows[PHASE]), phases)
    numbers = open_rows.index.to_numpy()[np.array(pairs, dtype=int).reshape(-1, len(phases))]
    partners = pd.DataFrame(numbers, index=numbers[:, 0], columns=phases)
    has_them_all = open_rows.groupby(PATIENT_ID)[PHASE].transform("nunique") == len(phases)
    rows = rows.copy()
    rows.loc[open_rows.index, "left_out"] = np.where(has_them_all, _UNPAIRED, "lacks a phase")
    rows.loc[partners.index, "left_out"] = ""
    for phase in phases[1:]:
        rows.loc[partners[phase], "left_out"] = FURTHER_PHASE
        rows.loc[partners[phase], "tumour"] = rows.loc[partners.index, "tumour"].to_numpy()
    return rows, partners


def _find_phase(source: str, phase: str, named: list[str]) -> str:
    found = read_category(phase, named)
    if found not in named:
        raise InputError(
            f"{source} has no usable row of the phase {phase!r}. "
            f"Its phases are {listed(named) or 'not stated'}."
        )
    return found


def _in_order(cases: pd.DataFrame, features: pd.DataFrame) -> pd.Index:
    """By case id. Rows that share one go by their values, whatever the order of the columns."""
    sharing = cases.index[cases.duplicated(CASE_ID, keep=False)]
    content = dict(zip(sharing, map(bytes, np.sort(features.loc[sharing].to_numpy(), axis=1)), strict=True))
    case_ids = cases[CASE_ID].to_dict()
    return pd.Index(sorted(case_ids, key=lambda row: (case_ids[row], content.get(row, b""))))


def _notes(cases: pd.DataFrame, mentions_phases: bool) -> tuple[str, ...]:
    notes = []
    by_phase = cases[PHASE].value_counts().sort_index()
    if mentions_phases and len(by_phase) > 1:
        mix = ", ".join(f"{count} {name or 'not stated'}" for name, count in by_phase.items())
        notes.append(
            f"The cases differ in contrast phase ({mix}) and train together. {option('phase')} picks one."
        )
    repeated = int((cases[PATIENT_ID].value_counts() > 1).sum())
    if repeated:
        notes.append(f"There are several rows for {counted(repeated, 'patient')}. They stay in one fold.")
    return tuple(notes)
