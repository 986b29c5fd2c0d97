"""Measure one case of a cohort, unless nothing that it depends on has changed."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mcmo.base import VERSION, InputError, checksum, file_hash
from mcmo.cohort.cases import Case
from mcmo.cohort.columns import DICE, MEASURED_SEGMENT, NOTES
from mcmo.cohort.regions import region_of
from mcmo.features import Features, FeatureSettings, measure, measure_variants
from mcmo.imaging import Region, dice, is_itk_file, naming
from mcmo.tables import as_text

Cells = dict[str, str]
AS_DRAWN = ""

_DETACHED_HEADERS = (".nhdr", ".mhd")
_OUTPUTS = (".csv", ".html", ".partial")


@dataclass(frozen=True)
class Preview:
    """Makes plain JSON values, such as a picture, from a region that has this much CT around it."""

    make: Callable[[Region], dict[str, Any]]
    context_mm: float


@dataclass(frozen=True)
class Measurement:
    fingerprint: str
    """Of the files, settings and release that gave it."""
    rows: dict[str, Cells]
    """The cells for the contour `AS_DRAWN`, and for each small change of it."""
    preview: dict[str, Any] | None = None
    scan: str = ""
    """Of its CT's files, which a copy under another name shares."""
    is_reused: bool = False

    @property
    def cells(self) -> Cells:
        return self.rows[AS_DRAWN]


@dataclass(frozen=True)
class Task(Case):
    primary: Case | None = None
    """The reading that this one repeats."""
    stability: bool = False
    earlier: Measurement | None = None
    """A measurement that is at hand, and may still hold."""


def measure_task(task: Task, settings: FeatureSettings, preview: Preview | None) -> Measurement:
    """The case's measurement: the earlier one, if that still holds."""
    inputs = [_inputs(case, settings) for case in (task, task.primary) if case]
    fingerprint = digest([VERSION, settings.to_dict(), task.key, task.stability, inputs])
    scan = digest(inputs[0]["scan"]) if inputs[0]["scan"] else ""
    if scan and task.earlier and task.earlier.fingerprint == fingerprint:
        return replace(task.earlier, scan=scan, is_reused=True)
    region = region_of(task, settings, context_mm=preview.context_mm if preview else 0)
    with naming(str(task.mask)):
        measured = {AS_DRAWN: measure(region, settings)}
    if task.stability:
        measured |= measure_variants(region, settings)
    rows = {variant: _cells(features, region) for variant, features in measured.items()}
    if task.primary:
        with suppress(InputError):  # the primary reading reports its own failure
            other = region_of(task.primary, settings)
            rows[AS_DRAWN][DICE] = as_text(dice(region, other))
    return Measurement(fingerprint, rows, preview.make(region) if preview else None, scan=scan)


def digest(value: object) -> str:
    """A short hash of plain JSON values."""
    return checksum(value)[:12]


def _cells(features: Features, region: Region) -> Cells:
    return {
        **region.acquisition,
        **{name: as_text(value) for name, value in features.items()},
        MEASURED_SEGMENT: region.segment_name or "",
        NOTES: " ".join(features.notes),
    }


def _inputs(case: Case, settings: FeatureSettings) -> dict[str, object]:
    """Contents and not dates, so that a cohort may be copied, and a file cannot be swapped unnoticed."""
    return {
        "scan": _hashes(_scan_files(case.image, None if case.drawn_on else case.mask)),
        "drawn_on": _hashes(_scan_files(case.drawn_on, case.mask)) if case.drawn_on else None,
        "mask": _hashes(_own_files(case.mask), named=os.path.isdir(case.mask)),  # noqa: PTH112 (never raises)
        "segment": case.segment,
        "lesion": case.lesion or "1",
        "kidney": case.kidney if settings.needs_kidney else None,
    }


def _hashes(files: Iterable[Path], named: bool = False) -> list[str]:
    """In a folder of structures, a file's name says which it is."""
    with suppress(OSError, ValueError):  # reading the case says what is wrong with the path
        return sorted(f"{file.name} {file_hash(file)}" if named else file_hash(file) for file in files)
    return []


def _scan_files(image: Path, mask: Path | None) -> Iterator[Path]:
    """Of DICOM, only the case's own series: its folder may hold every other patient too."""
    if is_itk_file(image):
        yield from _own_files(image)
    else:
        from mcmo.imaging import series_files  # pydicom is slow to import

        yield from series_files(image, mask)


def _own_files(path: Path) -> Iterator[Path]:
    near: Iterable[Path] = [path]
    if path.is_dir():
        near = path.rglob("*")
    elif path.suffix.lower() in _DETACHED_HEADERS:
        near = path.parent.glob(f"{glob.escape(path.stem)}.*")
    yield from (file for file in near if file.is_file() and file.suffix not in _OUTPUTS)
