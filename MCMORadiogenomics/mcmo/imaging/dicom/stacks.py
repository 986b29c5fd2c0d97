"""Sorting the frames of a folder into stacks, each a single sweep through the patient."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from mcmo.base import Floats, InputError
from mcmo.imaging.dicom.finding import entries_under, is_dicom
from mcmo.imaging.dicom.frames import FRAME_TAGS, Frame, frames_of
from mcmo.imaging.dicom.headers import SEGMENTATION_MODALITIES, read_dataset, text
from mcmo.imaging.grid import Grid
from mcmo.imaging.refusals import parsing
from mcmo.imaging.restacking import ROUNDING_MM

_NEVER_DICOM = (".csv", ".html", ".json", ".partial")  # outputs, which change while a cohort is measured
_SAME_POSITION_MM = 0.005
_UNEVEN = 0.1  # of a slice
_ASKEW = 0.25  # of a pixel
_LONGEST_OVERLAP_MM = 10.0
_MOST_REPEATS = 2


@dataclass(frozen=True)
class Stack:
    uid: str
    modality: str
    frame_of_reference: str
    frames: tuple[Frame, ...]
    """In order along the slices' normal."""

    @property
    def instances(self) -> frozenset[str]:
        return frozenset(frame.instance for frame in self.frames)

    def geometry(self) -> tuple[Grid, Floats | None]:
        """Its grid, and each slice's position if they are tilted or uneven."""
        first = self.frames[0]
        if len(self.frames) < 2:
            raise InputError("Its series has a single slice. Give the folder that holds the whole scan.")
        direction = axes_of(first)
        positions = np.array([frame.position for frame in self.frames])
        offsets = (positions - first.position) @ direction
        step = offsets[-1, 2] / (len(offsets) - 1)
        square = np.abs(offsets[:, :2] / first.pixel_spacing).max() <= _ASKEW
        allowed = np.clip(ROUNDING_MM, _UNEVEN * step, step / 4)
        even = np.abs(offsets[:, 2] - step * np.arange(len(offsets))).max() <= allowed
        if not even:
            step = np.median(np.diff(offsets[:, 2]))
        grid = Grid(
            (*first.size, len(offsets)), np.array([*first.pixel_spacing, step]), positions[0], direction
        )
        return grid, None if square and even else positions


def axes_of(frame: Frame) -> Floats:
    """Unit vectors along a row, down a column and through the slice, as columns."""
    row, column = np.reshape(frame.orientation, (2, 3))
    axes = np.column_stack([row, column, np.cross(row, column)])
    return axes / np.linalg.norm(axes, axis=0)


def stacks_under(folder: Path) -> list[Stack]:
    """The last folder's stacks are kept while its files are unchanged, as it may hold a whole cohort."""
    stats = ((e.path, e.stat()) for e in entries_under(folder) if not e.name.endswith(_NEVER_DICOM))
    return _remembered(tuple((path, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for path, s in stats))


@lru_cache(maxsize=1)
def _remembered(stamps: tuple[tuple[str, int, int, int, int], ...]) -> list[Stack]:
    return find_stacks(Path(path) for path, *_ in stamps)


def find_stacks(paths: Iterable[Path]) -> list[Stack]:
    """A file with a damaged header is passed over. Its gap is refused if that is at the tumour."""
    series: dict[tuple[str, str, str], dict[object, Frame]] = defaultdict(dict)
    for path in paths:
        with suppress(InputError), parsing("DICOM"):
            if not is_dicom(path):
                continue
            header = read_dataset(path, FRAME_TAGS)
            modality = text(header, "Modality")
            if modality in SEGMENTATION_MODALITIES or "LOCALIZER" in text(header, "ImageType"):
                continue
            key = text(header, "SeriesInstanceUID"), modality, text(header, "FrameOfReferenceUID")
            for frame in frames_of(header, path):  # a second copy of a file adds nothing
                series[key].setdefault((frame.instance or path, frame.index, frame.position), frame)
    return [
        Stack(*key, tuple(sweep))
        for key, frames in series.items()
        for parallel in _by_geometry(_without_copies(frames.values()))
        for sweep in _sweeps(parallel)
    ]


def _without_copies(frames: Iterable[Frame]) -> Iterator[Frame]:
    """A slice that was exported twice has a new UID, but the same place and pixels."""

    @cache
    def digest(path: Path) -> object:
        with suppress(InputError), parsing("DICOM"):
            return hash(read_dataset(path).PixelData)
        return path

    places = defaultdict(list)
    for frame in frames:
        places[frame.acquisition, frame.position, frame.index, frame.slope, frame.intercept].append(frame)
    for same_place in places.values():
        if len(same_place) == 1:
            yield from same_place
        else:
            yield from {digest(frame.path): frame for frame in reversed(same_place)}.values()


def _by_geometry(frames: Iterable[Frame]) -> list[list[Frame]]:
    def alike(one: Frame, other: Frame) -> bool:
        pairs = zip(one.orientation + one.pixel_spacing, other.orientation + other.pixel_spacing, strict=True)
        return one.size == other.size and all(abs(a - b) < 1e-4 for a, b in pairs)

    groups: list[list[Frame]] = []
    for frame in frames:
        for group in groups:
            if alike(group[0], frame):
                group.append(frame)
                break
        else:
            groups.append([frame])
    return groups


def _sweeps(frames: list[Frame]) -> list[list[Frame]]:
    """Acquisitions that abut or share a few slices make one sweep. Contrast phases cover the same stretch."""
    normal = axes_of(frames[0])[:, 2]
    height = dict(
        zip(frames, (np.array([frame.position for frame in frames]) @ normal).tolist(), strict=True)
    )
    acquisitions = defaultdict(list)
    for frame in sorted(frames, key=lambda frame: (frame.number, frame.index)):
        acquisitions[frame.acquisition].append(frame)
    runs = [
        sorted(run, key=height.__getitem__) for one in acquisitions.values() for run in _runs(one, height)
    ]
    runs.sort(key=lambda run: height[run[0]])
    sweep, repeats = list(runs[0]), 0
    for run in runs[1:]:
        top = height[sweep[-1]]
        fresh = [frame for frame in run if height[frame] > top + _SAME_POSITION_MM]
        shared = len(run) - len(fresh)
        if shared and len(fresh) < 2:
            repeats += 1
        retraces = shared > 1 and (shared > len(fresh) or top - height[run[0]] > _LONGEST_OVERLAP_MM)
        if retraces or repeats > _MOST_REPEATS:
            return runs
        sweep += fresh
    return [sweep]


def _runs(frames: list[Frame], height: dict[Frame, float]) -> Iterator[list[Frame]]:
    """One acquisition, cut wherever the table turns back if it passes any position twice."""
    heights = [height[frame] for frame in frames]
    start = 0
    if (np.diff(sorted(heights)) <= _SAME_POSITION_MM).any():
        for at in range(1, len(frames)):
            step = heights[at] - heights[at - 1]
            if abs(step) <= _SAME_POSITION_MM or step * (heights[at - 1] - heights[start]) < 0:
                yield frames[start:at]
                start = at
    yield frames[start:]
