"""From a cohort's scans to its feature table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from mcmo.base import InputError, Progress, StrPath, check_output, counted, listed
from mcmo.cohort.cases import Case, Cohort
from mcmo.cohort.columns import NOTES
from mcmo.cohort.ids import patients_of
from mcmo.cohort.journal import Journal
from mcmo.cohort.layouts import find_cases
from mcmo.cohort.measuring import AS_DRAWN, Cells, Measurement, Preview, Task, measure_task
from mcmo.cohort.readings import primary_rows
from mcmo.cohort.running import Failure, run_cases
from mcmo.cohort.stored_table import EarlierTable, Outcome, cells_to_keep, fingerprint_in, rows_of, table_of
from mcmo.features import FeatureSettings
from mcmo.imaging import ACQUISITION_FIELDS
from mcmo.tables import write_csv

_FAILURES_QUOTED = 3


@dataclass(frozen=True)
class Extraction:
    path: Path
    table: pd.DataFrame
    """The table as it was written: every cell is text."""
    settings: FeatureSettings
    outcomes: tuple[tuple[Case, Outcome], ...]
    reused: int
    """How many of the measurements came from an earlier run."""
    notes: tuple[str, ...]

    @property
    def measurements(self) -> list[tuple[Case, Measurement]]:
        return [(case, outcome) for case, outcome in self.outcomes if isinstance(outcome, Measurement)]

    @property
    def failures(self) -> list[Failure]:
        return [outcome for _, outcome in self.outcomes if isinstance(outcome, Failure)]

    @property
    def excluded(self) -> list[Case]:
        return [case for case, outcome in self.outcomes if outcome is None]


def extract_cohort(
    source: StrPath | Cohort,
    output: StrPath,
    *,
    settings: FeatureSettings | None = None,
    segment: str | None = None,
    stability: bool = False,
    preview: Preview | None = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Extraction:
    """Measure every case, and write the feature table. A case that fails keeps its row, with the reason.

    Run again, this measures only the cases that were not reached or whose files or settings have changed.

    Args:
        source: A cohort list, a folder, or what `find_cases` found in one.
        output: The CSV file to write. Columns that were added to an earlier table there are kept.
        segment: The tumour's name or label value, for cases whose row does not give it.
        stability: Add rows for small changes of each primary contour, to stand in for a second reader.
        preview: What to keep of each region for a contact sheet.
    """
    path, settings = Path(output), settings or FeatureSettings()
    check_table_output(path, source)
    earlier, journal = EarlierTable.at(path), Journal(path)
    cohort = source if isinstance(source, Cohort) else find_cases(source, segment, progress=progress)
    earlier_rows = earlier.rows_for(cohort.cases)

    stored, unfinished = earlier.measurements(), journal.read()
    at_hand = {
        case.key: measurement
        for case, row in zip(cohort.cases, earlier_rows, strict=True)
        if (measurement := unfinished.get(case.key) or stored.get(fingerprint_in(row)))
        and (measurement.preview or not preview)
    }
    tasks = [
        replace(task, earlier=at_hand[task.key].fingerprint) if task.key in at_hand else task
        for task in _tasks(cohort.cases, stability)
    ]
    work = partial(measure_task, settings=settings, preview=preview)
    results, reused = {}, 0
    for task, result in run_cases(work, tasks, n_jobs=n_jobs, stage="Extracting features", progress=progress):
        if isinstance(result, Measurement):
            journal.add(task.key, result)
        reused += result is None
        results[task.key] = result or at_hand[task.key]
    outcomes = tuple((case, results.get(case.key)) for case in cohort.cases)
    _refuse_if_nothing_was_measured(list(results.values()), path)

    given = {name for case in cohort.cases for name in case.columns}
    kept = [cells_to_keep(row, given) for row in earlier_rows]
    rows = [
        row
        for (case, outcome), cells in zip(outcomes, kept, strict=True)
        for row in rows_of(case, outcome, settings, cells)
    ]
    notes = [*cohort.notes, *_case_notes(outcomes), *_rescue_notes(kept, earlier.back_up_if_lost_in(rows))]
    table = table_of(rows)
    write_csv(path, table)
    journal.discard()
    return Extraction(path, table, settings, outcomes, reused, tuple(notes))


def check_table_output(path: StrPath, source: StrPath | Cohort) -> None:
    check_output(path, [] if isinstance(source, Cohort) else [source])
    if Path(path).suffix.lower() != ".csv":
        raise InputError(f"Cannot write {path}: a feature table is CSV, so its name must end in .csv.")


def _tasks(cases: Sequence[Case], stability: bool) -> list[Task]:
    ids = [case.case_id for case in cases]
    patients = patients_of(ids, [case.patient_id for case in cases])
    primaries = primary_rows(ids, patients, [case.phase for case in cases], [case.reader for case in cases])
    return [
        Task(
            **vars(case),
            primary=None if primary in (row, None) or cases[primary].problem else cases[primary],
            stability=stability and primary == row,
        )
        for row, (case, primary) in enumerate(zip(cases, primaries, strict=True))
        if not case.exclude_reason
    ]


def _refuse_if_nothing_was_measured(results: list[Measurement | Failure], path: Path) -> None:
    """A drive that is not connected must not cost the user the table that they have."""
    failures = [result for result in results if isinstance(result, Failure)]
    if len(failures) == len(results):
        reasons = [f"\n  {failure.case_id}: {failure.reason}" for failure in failures[:_FAILURES_QUOTED]]
        cause = f"{counted(len(failures), 'case')} failed" if failures else "every case is excluded"
        raise InputError(f"Nothing was measured, so {path} was not written: {cause}.{''.join(reasons)}")


def _case_notes(outcomes: Sequence[tuple[Case, Outcome]]) -> list[str]:
    rows = [outcome.rows[AS_DRAWN] for _, outcome in outcomes if isinstance(outcome, Measurement)]
    noted = Counter(row[NOTES] for row in rows if row.get(NOTES))
    if len(noted) == 1:
        return [f"For {counted(noted.total(), 'case')}: {next(iter(noted))}"]
    return [f"See the {NOTES} column for notes on {counted(noted.total(), 'case')}."] if noted else []


def _rescue_notes(kept: list[Cells], backup: Path | None) -> list[str]:
    added = list(dict.fromkeys(name for cells in kept for name in cells if name not in ACQUISITION_FIELDS))
    notes = [f"The columns that were added to the table are kept: {listed(added)}."] if added else []
    if backup:
        notes.append(
            f"The earlier table had cases or edits that this one lacks. It is kept as {backup.name}."
        )
    return notes
