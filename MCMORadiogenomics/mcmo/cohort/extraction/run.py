"""From a cohort's scans to its feature table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from mcmo.base import InputError, Progress, StrPath, check_output, counted
from mcmo.cohort.cases import Case, Cohort, Key
from mcmo.cohort.columns import NOTES, SCAN
from mcmo.cohort.extraction.earlier import EarlierTable, earlier_rows
from mcmo.cohort.extraction.journal import Journal
from mcmo.cohort.extraction.measuring import Cells, Measurement, Preview, Task, measure_task
from mcmo.cohort.extraction.table import FEATURE_TABLE, rows_of, table_of
from mcmo.cohort.identity import patients_in, pseudonyms, without_identity
from mcmo.cohort.layouts import find_cases, list_in
from mcmo.cohort.readings import primary_rows
from mcmo.cohort.running import Failure, run_cases
from mcmo.features import FeatureSettings
from mcmo.tables import write_csv

_FAILURES_QUOTED = 3


@dataclass(frozen=True)
class Extraction:
    path: Path
    table: pd.DataFrame
    """The table as it was written: every cell is text."""
    measured: list[tuple[Case, Measurement]]
    failed: list[tuple[Case, Failure]]
    excluded: list[Case]
    reused: int
    """How many of the measurements came from an earlier run."""
    notes: tuple[str, ...]

    @property
    def failures(self) -> list[Failure]:
        return [failure for _, failure in self.failed]


def extract_cohort(
    source: StrPath | Cohort,
    output: StrPath,
    *,
    settings: FeatureSettings | None = None,
    segment: str | None = None,
    lesion: int | str | None = None,
    kidney: str | None = None,
    keep: str | Iterable[str] = (),
    keep_patient_ids: bool = False,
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
        lesion: Likewise, which of several tumours in the segment: 2 for the second largest, or "all".
        kidney: Likewise, the kidney's name or label value.
        keep: Columns of the list to carry into the table, though they could identify patients.
        keep_patient_ids: Name cases by DICOM patient id even where the files are not de-identified.
        stability: Add rows for small changes of each primary contour, to stand in for a second reader.
        preview: What to keep of each region for a contact sheet.
    """
    path, settings = Path(output), settings or FeatureSettings()
    check_table_output(path, source)
    cohort = find_cases(
        source, segment, lesion=lesion, kidney=kidney, keep_patient_ids=keep_patient_ids, progress=progress
    )
    written = earlier_rows(path)
    cohort = without_identity(cohort, keep, written)
    earlier, journal = EarlierTable(path, written, cohort.cases), Journal(path)

    at_hand = earlier.measurements() | journal.read()
    if preview:
        at_hand = {key: measurement for key, measurement in at_hand.items() if measurement.preview}
    work = partial(measure_task, settings=settings, preview=preview)
    tasks = _tasks(cohort.cases, stability, at_hand)
    measured: list[tuple[Case, Measurement]] = []
    failed: list[tuple[Case, Failure]] = []
    results: dict[Key, Measurement | Failure] = {}
    reused = 0
    for task, result in run_cases(work, tasks, n_jobs=n_jobs, stage="Extracting features", progress=progress):
        results[task.key] = result
        if isinstance(result, Failure):
            failed.append((task, result))
            continue
        measured.append((task, result))
        if result.is_reused:
            reused += 1
        else:
            journal.add(task.key, result)
    if not measured:
        raise _nothing_measured(failed, path)

    shared_scans = _shared_scans(measured, cohort)
    rows: list[Cells] = []
    for case in cohort.cases:
        kept = earlier.cells_to_keep(case) | {SCAN: shared_scans.get(case.key, "")}
        rows += rows_of(case, results.get(case.key), settings, kept)
    notes = (*cohort.notes, *_case_notes(measured), *earlier.kept_notes(), *earlier.back_up_if_lost_in(rows))
    table = table_of(rows)
    write_csv(path, table)
    journal.discard()
    excluded = [case for case in cohort.cases if case.exclude_reason]
    return Extraction(path, table, measured, failed, excluded, reused=reused, notes=notes)


def check_table_output(path: StrPath, source: StrPath | Cohort) -> None:
    check_output(path, [] if isinstance(source, Cohort) else [list_in(source)], FEATURE_TABLE)
    if Path(path).suffix.lower() != ".csv":
        raise InputError(f"Cannot write {path}: a feature table is CSV, so its name must end in .csv.")


def _tasks(cases: Sequence[Case], stability: bool, at_hand: Mapping[Key, Measurement]) -> list[Task]:
    ids = [case.case_id for case in cases]
    patients = patients_in(cases)
    primaries = primary_rows(ids, patients, [case.phase for case in cases], [case.reader for case in cases])
    tasks = []
    for case, row in zip(cases, primaries, strict=True):
        if case.exclude_reason:
            continue
        primary = None if row is None or cases[row].problem else cases[row]
        earlier = at_hand.get(case.key)
        if primary is case:
            tasks.append(Task(**vars(case), stability=stability, earlier=earlier))
        else:
            tasks.append(Task(**vars(case), primary=primary, earlier=earlier))
    return tasks


def _shared_scans(measured: list[tuple[Case, Measurement]], cohort: Cohort) -> dict[Key, str]:
    """A pseudonym for each CT that is listed under several patients, as the table will hold no paths."""
    patient_of = dict(zip((case.key for case in cohort.cases), patients_in(cohort.cases), strict=True))
    patients = defaultdict(set)
    for case, measurement in measured:
        patients[measurement.scan].add(patient_of[case.key])
    sharing = [(case, measurement) for case, measurement in measured if len(patients[measurement.scan]) > 1]
    cases, scans = [case for case, _ in sharing], [measurement.scan for _, measurement in sharing]
    return {case.key: name for case, name in zip(cases, pseudonyms(SCAN, scans, cases), strict=True)}


def _nothing_measured(failed: list[tuple[Case, Failure]], path: Path) -> InputError:
    """A drive that is not connected must not cost the user the table that they have."""
    cause = f"{counted(len(failed), 'case')} failed" if failed else "every case is excluded"
    reasons = [f"\n  {case.title}: {failure.reason}" for case, failure in failed[:_FAILURES_QUOTED]]
    return InputError(f"Nothing was measured, so {path} was not written: {cause}.{''.join(reasons)}")


def _case_notes(measured: list[tuple[Case, Measurement]]) -> list[str]:
    noted = Counter(measurement.cells.get(NOTES, "") for _, measurement in measured)
    del noted[""]
    if len(noted) == 1:
        return [f"For {counted(noted.total(), 'case')}: {next(iter(noted))}"]
    return [f"See the {NOTES} column for notes on {counted(noted.total(), 'case')}."] if noted else []
