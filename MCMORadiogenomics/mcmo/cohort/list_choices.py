"""A list's `lesion` and `kidney` columns. They choose what is measured, unless their values show that they
mean something else, such as a tumour's place or side.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from mcmo.base import InputError, StrPath
from mcmo.cohort.cases import KIDNEY, LESION, Case, Cohort
from mcmo.imaging import parse_lesion
from mcmo.tables import find_columns, fold, read_categories, read_numbers

_MOST_LIKELY_LESIONS = 9
_NOT_SEGMENTS = frozenset(
    {
        *("l", "r", "left", "right", "both", "bilateral", "links", "rechts", "gauche", "droit", "droite"),
        *("izquierdo", "derecho", "sinistro", "destro", "esquerdo", "direito", "左", "右"),
        *("0", "yes", "no", "true", "false"),
    }
)


def with_choices(cases: Sequence[Case], path: StrPath) -> Cohort:
    lesions, notes = _lesions(_cells(cases, LESION), cases, path)
    kidneys = _cells(cases, KIDNEY)
    if _NOT_SEGMENTS.intersection(map(fold, kidneys)):
        kidneys = [""] * len(cases)
    chosen = [
        replace(case, lesion=lesion or None, kidney=kidney or None) if lesion or kidney else case
        for case, lesion, kidney in zip(cases, lesions, kidneys, strict=True)
    ]
    return Cohort(tuple(chosen), notes)


def _cells(cases: Sequence[Case], name: str) -> list[str]:
    column = find_columns([name], cases[0].columns if cases else ()).get(name, name)
    return read_categories(case.columns.get(column, "") for case in cases)


def _lesions(cells: list[str], cases: Sequence[Case], path: StrPath) -> tuple[list[str], tuple[str, ...]]:
    """Each row's choice, or "" for none."""
    choices = list(map(_lesion, cells))
    others = {row: cell for row, cell in enumerate(cells) if cell and not choices[row]}
    if not any(choices):
        return choices, ()
    if read_numbers(others.values()).words:
        row = min(others)
        raise InputError(
            f"{path}, row {cases[row].row}: {others[row][:80]!r} chooses no lesion. Write 1 for the largest, "
            "2 for the next, or all. If the column means something else, rename it."
        )
    if others or _are_own_numbers(choices, cases):
        note = (
            f"The {LESION} column seems to hold numbers of your own, so it does not choose what is measured."
        )
        return [""] * len(cases), (note,)
    return choices, ()


def _lesion(cell: str) -> str:
    with suppress(InputError):
        return str(parse_lesion(cell)) if cell else ""
    return ""


def _are_own_numbers(choices: Sequence[str], cases: Sequence[Case]) -> bool:
    """Whether they number tumours that each have an outline already, and not the pieces of one outline."""
    if "all" in choices:
        return False
    by_outline, by_scan, by_patient = defaultdict(set), defaultdict(set), defaultdict(set)
    numbers = [int(choice or 1) for choice in choices]
    for number, case in zip(numbers, cases, strict=True):
        by_outline[case.image, case.mask, case.segment].add(number)
        by_scan[case.image, case.reader].add(number)
        by_patient[case.patient_id or case.case_id, case.key[1:]].add(number)
    if max(numbers) == 1 or any(len(own) > 1 for own in by_outline.values()):
        return False
    counts_up = [all(max(own) == len(own) for own in groups.values()) for groups in (by_scan, by_patient)]
    return any(counts_up) or max(numbers) > _MOST_LIKELY_LESIONS
