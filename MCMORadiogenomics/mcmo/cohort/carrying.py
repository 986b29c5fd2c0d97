"""Outline once: a list row with no mask takes the outline of the patient's other phase."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from mcmo.cohort.cases import Case
from mcmo.cohort.identity import patients_in
from mcmo.cohort.readings import primary_readings
from mcmo.features import is_unenhanced
from mcmo.tables import fold

_NO_OUTLINE = (
    "The list names no mask for it, and no other phase of its patient has an outline to carry over. "
    "Give it a mask, or give the patient's rows one case_id and each its phase."
)
_SEVERAL_OUTLINES = (
    "The list names no mask for it, and its patient has several outlined tumours. "
    "Give it the case_id of the one whose outline it should take."
)


def with_carried_outlines(cases: Sequence[Case]) -> tuple[Case, ...]:
    if not any(map(_lacks_only_a_mask, cases)):
        return tuple(cases)
    patients = patients_in(cases)
    rows_of = defaultdict(list)
    for patient, case in zip(patients, cases, strict=True):
        rows_of[patient].append(case)
    primary = primary_readings(patients, [case.phase for case in cases], [case.reader for case in cases])
    primary_keys = {case.key for case in compress(cases, primary)}

    resolved = []
    for patient, case in zip(patients, cases, strict=True):
        if _lacks_only_a_mask(case):
            sources = _sources(case, rows_of[patient])
            if not case.reader:
                sources = [source for source in sources if source.key in primary_keys]
            case = _carried(case, sources)
        resolved.append(case)
    return tuple(resolved)


def _lacks_only_a_mask(case: Case) -> bool:
    return case.mask == Path() and case.image != Path()


def _sources(case: Case, patients_rows: list[Case]) -> list[Case]:
    """The outlines, in the patient's other phases, that may be of this row's tumour."""
    other_tumours = {row.case_id for row in patients_rows if row.key[1:] == case.key[1:]} - {case.case_id}
    sources = []
    for row in patients_rows:
        is_usable = not (row.problem or row.exclude_reason) and row.case_id not in other_tumours
        in_other_phase = row.phase and case.phase and fold(row.phase) != fold(case.phase)
        by_its_reader = not (case.reader and row.reader) or fold(row.reader) == fold(case.reader)
        if is_usable and in_other_phase and by_its_reader:
            sources.append(row)
    return [row for row in sources if row.case_id == case.case_id] or sources


def _carried(case: Case, sources: list[Case]) -> Case:
    if not sources:
        return replace(case, problem=_NO_OUTLINE)
    # An outline drawn with contrast is the surer one.
    best = min(sources, key=lambda source: (is_unenhanced(source.phase), fold(source.phase)))
    carried = [_with_outline_of(source, case) for source in sources if fold(source.phase) == fold(best.phase)]
    if len({option.outline for option in carried}) > 1:
        return replace(case, problem=_SEVERAL_OUTLINES)
    return carried[0]


def _with_outline_of(source: Case, case: Case) -> Case:
    return replace(
        case,
        mask=source.mask,
        segment=case.segment or source.segment,
        lesion=case.lesion or source.lesion,
        kidney=case.kidney or source.kidney,
        drawn_on=source.image,
        drawn_in=source.phase,
        problem="",
    )
