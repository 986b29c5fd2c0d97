"""A regular grid around the tumour, for a CT whose slices are tilted or unevenly spaced.

No value is interpolated, as that would smooth the texture. Each slice of the new grid shows the nearest slice
that was acquired, moved by whole pixels. Its step is that of the slices through the tumour.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from mcmo.base import Bools, Floats, InputError, Ints
from mcmo.imaging.grid import Grid
from mcmo.imaging.placement import place, tight
from mcmo.imaging.segments import Mask
from mcmo.imaging.volume import Slab, Volume

ROUNDING_MM = 0.101
"""Some scanners give positions to one decimal."""

_ON_A_SLICE = 0.2  # of the smallest step
_EXACT_MM = 0.01
_MISSING = 1.75  # times the steps on either side
_OTHER_STEP = 0.25
_MOST_CHANGES_OF_STEP = 2  # as where two acquisitions meet
_CONVERTED_NOTE = (
    "The mask was drawn on an evenly stacked copy of this series, and was placed slice by slice."
)


def onto_slices(points: Floats, ct: Volume) -> Floats | None:
    """Where points on an irregular CT's slices are once those are stacked. None if any is between slices."""
    if ct.positions is None:
        return None
    heights, wanted = _heights(ct.positions, ct), _heights(points, ct)
    nearest = _nearest(heights, wanted)
    misfit = np.abs(heights[nearest] - wanted).max()
    even = _evenly_stacked(ct)
    indices = even.indices(points)
    even_misfit = np.abs(indices[:, 2] - np.rint(indices[:, 2])).max() * even.spacing[2]
    if even_misfit < _EXACT_MM < misfit:  # drawn on a converted copy
        return ct.grid.points(indices)
    if misfit > max(ROUNDING_MM, _ON_A_SLICE * np.diff(heights).min()):
        return None
    return points - ct.positions[nearest] + ct.grid.points(nearest[:, None] * [0, 0, 1])


def covers(ct: Volume, mask: Mask) -> bool:
    """Whether the CT reaches from below the mask to above it."""
    ends = ct.grid.points([[0, 0, 0], [0, 0, ct.grid.size[2] - 1]]) if ct.positions is None else ct.positions
    low, *_, high = _heights(ends, ct)
    heights, half = _voxel_heights(mask, ct), ct.grid.spacing[2] / 2
    return mask.by_slice or bool(low - half <= heights.min() and heights.max() <= high + half)


class Restacking:
    """The new grid, and which slice of the CT each of its own shows."""

    def __init__(self, ct: Volume, tumour: Mask) -> None:
        self._ct, self.grid = ct, ct.grid
        if ct.positions is None:
            return
        self._heights = _heights(ct.positions, ct)
        self._offsets = ct.grid.indices(ct.positions)[:, :2]
        tumour = self._known_by_slice(tumour)
        heights = _voxel_heights(tumour, ct)
        if tumour.by_slice:
            heights = np.interp(heights / ct.grid.spacing[2], np.arange(len(self._heights)), self._heights)
        anchor, step = _run_through(self._heights, heights)
        first, last = np.rint((self._heights[[0, -1]] - self._heights[anchor]) / step + [0.01, -0.01])
        wanted = self._heights[anchor] + step * np.arange(first, last + 1)
        corner = np.rint(self._offsets[anchor])
        origin = ct.grid.points([*corner, wanted[0] / ct.grid.spacing[2]])
        spacing = np.array([*ct.grid.spacing[:2], step])
        self.grid = Grid((*ct.grid.size[:2], len(wanted)), spacing, origin, ct.grid.direction)
        self.grid.check()
        self._shown = _nearest(self._heights, wanted)
        self._shifts = np.floor(self._offsets[self._shown] - corner + 0.499).astype(int)
        self._gap = _gap_at(self._heights, wanted)
        self._distances = np.abs(self._heights[self._shown] - wanted) / step
        self._missing = _holes(np.diff(self._heights))[self._gap] & (self._distances > 0.5)

    def in_patient(self, mask: Mask) -> Mask:
        """A mask that was drawn slice by slice goes where its slices go."""
        known = self._known_by_slice(mask)
        if not known.by_slice:
            return mask
        stacked = place(known, self._ct.grid)
        z, y, x = self._ct.grid.box_of(stacked.grid)
        planes = dict(zip(range(z.start, z.stop), stacked.voxels, strict=True))
        (slices,) = np.isin(self._shown, list(planes)).nonzero()
        if self._missing[slices].all():
            raise InputError("The segment is thinner than the CT's slices. Outline the whole tumour.")
        least = self._shifts[slices].min(axis=0)
        size = stacked.grid.size[:2] + np.ptp(self._shifts[slices], axis=0)
        grid = self.grid.window([least[0] + x.start, least[1] + y.start, slices[0]], [*size, len(slices)])
        voxels = np.zeros(grid.shape, bool)
        for plane, number in zip(voxels, slices, strict=True):
            spans_the_gap = {self._gap[number], self._gap[number] + 1} <= planes.keys()
            if spans_the_gap or not self._missing[number]:
                left, top = self._shifts[number] - least
                part = np.s_[top : top + y.stop - y.start, left : left + x.stop - x.start]
                plane[part] = planes[self._shown[number]]
        moved = grid.corners().mean(axis=0) - mask.grid.corners().mean(axis=0)
        notes = (
            () if mask.by_slice or np.linalg.norm(moved) < self.grid.spacing[2] / 2 else (_CONVERTED_NOTE,)
        )
        return tight(Mask(voxels, grid, (*mask.notes, *notes))) or mask

    def around(self, tumour: Mask) -> tuple[Volume, tuple[str, ...]]:
        """The CT on the new grid, as far from the tumour as no slice is missing. Also any notes."""
        if self._ct.positions is None:
            return self._ct, ()
        through, y, x = self.grid.box_of(tumour.grid)
        shown, shifts = self._shown[through], self._shifts[through]
        gaps = np.diff(self._heights)[max(shown[0] - 1, 0) : shown[-1] + 1]
        changes = np.count_nonzero(np.abs(np.diff(gaps[1:-1])) > _OTHER_STEP * self.grid.spacing[2])
        if self._missing[through].any() or changes > _MOST_CHANGES_OF_STEP:
            raise InputError(
                f"At the tumour its slices are unevenly spaced, from {gaps.min():.3g} to {gaps.max():.3g} mm "
                "apart: a slice is missing, damaged or misplaced. Copy the series again."
            )
        if (shifts > [x.start, y.start]).any() or ([x.stop, y.stop] - shifts > self.grid.size[:2]).any():
            raise InputError(
                "The segment lies partly outside its tilted slices. Give a wider reconstruction."
            )
        notes = []
        if np.ptp(self._offsets[shown], axis=0).max() > 0.5:
            notes.append("The slices are tilted. Each was moved by whole pixels onto a square grid.")
        if self._distances[through].max() > _ON_A_SLICE or (np.diff(shown) != 1).any():
            step = self.grid.spacing[2]
            notes.append(
                f"The slices' spacing changes in the tumour. The nearest was taken every {step:.3g} mm."
            )
        (missing,) = self._missing.nonzero()
        start = missing[missing < through.start].max(initial=-1) + 1
        stop = missing[missing >= through.stop].min(initial=len(self._missing))
        return self._volume(slice(start, stop)), tuple(notes)

    def whole(self) -> Volume:
        """The CT on the new grid, with the nearest slice standing in for any that is missing."""
        return self._ct if self._ct.positions is None else self._volume(slice(0, len(self._shown)))

    def _volume(self, part: slice) -> Volume:
        grid = self.grid.window([0, 0, part.start], [*self.grid.size[:2], part.stop - part.start])
        slabs = partial(_slabs, self._ct, self._shown[part], self._shifts[part])
        return Volume(grid, slabs, metadata=self._ct.metadata)

    def _known_by_slice(self, mask: Mask) -> Mask:
        """Converters such as SimpleITK stack every slice evenly, and a mask drawn on that does the same."""
        ct, source = self._ct, mask.source
        if ct.positions is None or source is None or "Segment0_ID" in source.metadata:
            return mask  # Slicer shows each slice where it belongs, so what is drawn there is too
        drawn_on = source.grid.to_lps()
        for converted in _conversions(ct, drawn_on):
            window = converted.to_lps().nearest_window(drawn_on)
            if window.coincides(drawn_on, within=0.25):
                grid = mask.grid.moved(drawn_on, window).moved(converted, ct.grid)
                return Mask(mask.voxels, grid, mask.notes, by_slice=True)
        return mask


def _conversions(ct: Volume, mask: Grid) -> Iterator[Grid]:
    """The even grids that a converter may have given the series, if a mask on this grid was drawn on one."""
    assert ct.positions is not None
    gaps, even = np.diff(_heights(ct.positions, ct)), _evenly_stacked(ct)
    step = np.abs(ct.grid.direction[:, 2] @ mask.steps).max()
    if abs(step - even.spacing[2]) < np.abs(step - gaps).min() / 10:  # its step, and that of no real slices
        yield even
    if (
        np.ptp(gaps) > ROUNDING_MM and mask.size == ct.grid.to_lps().size
    ):  # others take the first step for all
        even = replace(ct.grid, spacing=np.array([*ct.grid.spacing[:2], step]))
        for converted in (even, replace(even, origin=ct.positions[-1] - len(gaps) * even.steps[:, 2])):
            if mask.coincides(converted.to_lps(), within=0.25):
                yield converted


def _evenly_stacked(ct: Volume) -> Grid:
    """The grid that SimpleITK, and many converters, give an irregular series."""
    assert ct.positions is not None
    step = np.linalg.norm(ct.positions[-1] - ct.positions[0]) / (len(ct.positions) - 1)
    return replace(ct.grid, spacing=np.array([*ct.grid.spacing[:2], step]))


def _heights(points: Floats, ct: Volume) -> Floats:
    """Millimetres above the first slice."""
    return ct.grid.indices(points)[:, 2] * ct.grid.spacing[2]


def _voxel_heights(mask: Mask, ct: Volume) -> Floats:
    """Of the voxels in a mask; of an even sample, if it is large."""
    flat = np.flatnonzero(mask.voxels)
    indices = np.unravel_index(flat[:: 1 + len(flat) // 100_000], mask.voxels.shape)
    return _heights(mask.grid.points(np.column_stack(indices[::-1])), ct)


def _nearest(heights: Floats, wanted: Floats) -> Ints:
    return np.searchsorted((heights[1:] + heights[:-1]) / 2, wanted - 1e-6)


def _gap_at(heights: Floats, wanted: Floats) -> Ints:
    """The number of the slice below each height, short of the last."""
    return np.clip(np.searchsorted(heights, wanted + 1e-6) - 1, 0, len(heights) - 2)


def _run_through(heights: Floats, tumour: Floats) -> tuple[int, float]:
    """The first slice of the tumour's main part, and an even step from there to its last slice."""
    gaps = np.diff(heights)
    own = gaps[_gap_at(heights, tumour)][~_holes(gaps)[_gap_at(heights, tumour)]]
    usual = float(np.percentile(own if len(own) else gaps, 50, method="lower"))
    voxels = np.bincount(_nearest(heights, tumour), minlength=len(heights))
    runs = np.cumsum(voxels == 0)  # the same number for slices with no empty one between them
    main = runs == np.bincount(runs, weights=voxels).argmax()
    first, last = np.flatnonzero(main & (voxels > 0))[[0, -1]]
    steps = round((heights[last] - heights[first]) / usual)
    return int(first), (heights[last] - heights[first]) / steps if steps else usual


def _holes(gaps: Floats) -> Bools:
    """The gaps that are too wide for the slices on either side."""
    holes = np.zeros(len(gaps), bool)
    for number in np.flatnonzero(gaps > _MISSING * gaps.min()):
        sides = gaps[max(number - 3, 0) : number], gaps[number + 1 : number + 4]
        usual = max(np.percentile(side, 50, method="lower") for side in sides if len(side))
        holes[number] = gaps[number] > _MISSING * usual
    return holes


def _slabs(ct: Volume, shown: Ints, shifts: Ints, wanted: slice) -> Iterator[Slab]:
    """Beyond the edge of a slice that was moved, that edge continues."""
    columns, rows = (np.arange(size) for size in ct.grid.size[:2])
    for first, slab in ct.slabs(slice(shown[wanted][0], shown[wanted][-1] + 1)):
        for number in np.flatnonzero((shown >= first) & (shown < first + len(slab))):
            left, top = shifts[number]
            plane = slab[shown[number] - first].take(rows - top, axis=0, mode="clip")
            yield int(number), plane.take(columns - left, axis=1, mode="clip")[None]
