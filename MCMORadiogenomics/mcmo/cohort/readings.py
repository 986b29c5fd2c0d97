"""Which of a patient's readings is the primary one, by a rule that row order cannot change."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from mcmo.tables import fold

STABILITY_PREFIX = "mcmo:"
"""Starts the reader of a row that holds a changed contour and not a person's reading."""


def stability_reader(variant: str) -> str:
    return f"{STABILITY_PREFIX}{variant}"


def is_stability(reader: str) -> bool:
    return fold(reader).startswith(STABILITY_PREFIX)


def ranked_readers(patients: Sequence[str], readers: Sequence[str]) -> list[str]:
    """Folded reader names: people before changed contours, then by patients read, then by name."""
    read = Counter(reader for _, reader in set(zip(patients, map(fold, readers), strict=True)))
    return sorted(read, key=lambda reader: (is_stability(reader), -read[reader], _numbers_padded(reader)))


def primary_readings(patients: Sequence[str], phases: Sequence[str], readers: Sequence[str]) -> list[bool]:
    """Whether each row is by the first-ranked reader of its patient and phase. Give "" for an absent value.

    Several rows by that reader are several tumours, and all are primary.
    """
    rank = {reader: place for place, reader in enumerate(ranked_readers(patients, readers))}
    scans = list(zip(patients, map(fold, phases), strict=True))
    places = [rank[fold(reader)] for reader in readers]
    first: dict[tuple[str, str], int] = {}
    for scan, place in zip(scans, places, strict=True):
        first[scan] = min(place, first.get(scan, place))
    return [
        place == first[scan] and not is_stability(reader)
        for scan, place, reader in zip(scans, places, readers, strict=True)
    ]


def primary_rows(
    case_ids: Sequence[str], patients: Sequence[str], phases: Sequence[str], readers: Sequence[str]
) -> list[int | None]:
    """For each row, the index of the primary reading of its tumour: its own, if it is primary.

    Where a scan has several tumours, the case id tells which. None means that nothing tells.
    """
    primary = primary_readings(patients, phases, readers)
    scans = list(zip(patients, map(fold, phases), strict=True))
    in_scan: dict[tuple[str, str], list[int]] = {}
    in_case: dict[tuple[tuple[str, str], str], list[int]] = {}
    for row in compress(range(len(scans)), primary):
        in_scan.setdefault(scans[row], []).append(row)
        in_case.setdefault((scans[row], case_ids[row]), []).append(row)

    def partner(row: int) -> int | None:
        candidates = in_case.get((scans[row], case_ids[row]), [])
        if not candidates and not is_stability(readers[row]):
            candidates = in_scan[scans[row]]
        return candidates[0] if len(candidates) == 1 else None

    return [row if is_primary else partner(row) for row, is_primary in enumerate(primary)]


def _numbers_padded(name: str) -> tuple[str, str]:
    """Sorts reader 2 before reader 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name), name
