"""Measure one case of a cohort, unless nothing that it depends on has changed."""

import glob
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcmo.base import VERSION, InputError, checksum, file_hash
from mcmo.cohort.cases import Case
from mcmo.cohort.columns import DICE, MEASURED_SEGMENT, NOTES
from mcmo.features import Features, FeatureSettings, measure, measure_variants, region_for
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

    @property
    def cells(self) -> Cells:
        return self.rows[AS_DRAWN]


@dataclass(frozen=True)
class Task(Case):
    primary: Case | None = None
    """The reading that this one repeats."""
    stability: bool = False
    earlier: str = ""
    """The fingerprint of a measurement that is at hand."""


def measure_task(task: Task, settings: FeatureSettings, preview: Preview | None) -> Measurement | None:
    """The case's measurement, or None if the earlier one still holds."""
    fingerprint = _fingerprint(task, settings)
    if fingerprint == task.earlier:
        return None
    context = preview.context_mm if preview else 0
    region = region_for(task.image, task.mask, task.segment, settings, context_mm=context)
    with naming(str(task.mask)):
        measured = {AS_DRAWN: measure(region, settings)}
    if task.stability:
        measured |= measure_variants(region, settings)
    rows = {variant: _cells(features, region) for variant, features in measured.items()}
    if task.primary:
        with suppress(InputError):  # the primary reading reports its own failure
            other = region_for(task.primary.image, task.primary.mask, task.primary.segment, settings)
            rows[AS_DRAWN][DICE] = as_text(dice(region, other))
    return Measurement(fingerprint, rows, preview.make(region) if preview else None)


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


def _fingerprint(task: Task, settings: FeatureSettings) -> str:
    """Contents and not dates, so that a cohort may be copied, and a file cannot be swapped unnoticed."""
    readings = [task, task.primary] if task.primary else [task]
    inputs = [[_hashes(_scan_files(case)), _hashes(_own_files(case.mask)), case.segment] for case in readings]
    return digest([VERSION, settings.to_dict(), task.key, task.stability, inputs])


def _hashes(files: Iterable[Path]) -> list[str]:
    with suppress(OSError, ValueError):  # reading the case says what is wrong with the path
        return sorted(map(file_hash, files))
    return []


def _scan_files(case: Case) -> Iterator[Path]:
    """Of DICOM, only the case's own series: its folder may hold every other patient too."""
    if is_itk_file(case.image):
        yield from _own_files(case.image)
    else:
        from mcmo.imaging import series_files  # pydicom is slow to import

        yield from series_files(case.image, case.mask)


def _own_files(path: Path) -> Iterator[Path]:
    near: Iterable[Path] = [path]
    if path.is_dir():
        near = path.rglob("*")
    elif path.suffix.lower() in _DETACHED_HEADERS:
        near = path.parent.glob(f"{glob.escape(path.stem)}.*")
    yield from (file for file in near if file.is_file() and file.suffix not in _OUTPUTS)
