"""An image whose header is known, and of whose voxels only the needed part is kept."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcmo.base import Floats
from mcmo.imaging.grid import Box, Grid, occupied_box

MODALITY = "0008|0060"
"""The key under which SimpleITK keeps the DICOM modality."""

Slab = tuple[int, NDArray[Any]]
"""The number of the first slice, and whole slices from there on: z, y, x and perhaps layers."""


@dataclass(frozen=True, eq=False)
class Geometry:
    """One of the ways in which a NIfTI header places its voxels."""

    name: str
    grid: Grid
    blank: bool = False
    """It has the 1 mm voxels that a writer leaves when it is told nothing, and another has not."""
    overruled: bool = False
    """The standard does not read the header so, though ITK does."""


@dataclass(frozen=True, eq=False)
class Volume:
    grid: Grid
    slabs: Callable[[slice], Iterable[Slab]]
    """Yields, in order, at least the slices asked for."""
    layers: int = 1
    metadata: dict[str, str] = field(default_factory=dict)
    geometries: tuple[Geometry, ...] = ()
    """Where a header contradicts itself, all that it says. `grid` is the first's."""
    positions: Floats | None = None
    """Where slices are tilted or uneven, each one's first voxel in the patient. `grid` only stacks them."""

    def __post_init__(self) -> None:
        self.grid.check(self.layers)

    @property
    def extremes(self) -> tuple[float, float]:
        """The lowest and the highest of all its values."""
        return float(self._by_slice[:, 2].min()), float(self._by_slice[:, 3].max())

    @property
    def moments(self) -> tuple[float, float]:
        """The mean and the sample standard deviation of all its values."""
        total, squares = self._by_slice.sum(axis=0)[:2].tolist()  # as ITK sums them, to the last bit
        count = math.prod(self.grid.size)
        return total / count, math.sqrt(max(squares - total * total / count, 0) / max(count - 1, 1))

    @cached_property
    def _by_slice(self) -> Floats:
        """Each slice's sum, sum of squares, minimum and maximum, from one pass a slab at a time."""
        rows = []
        for _, slab in self.slabs(slice(0, self.grid.shape[0])):
            for plane in slab:
                rows.append(
                    (plane.sum(dtype=float), np.square(plane, dtype=float).sum(), plane.min(), plane.max())
                )
        return np.array(rows, dtype=float)


def volume_of_array(
    voxels: NDArray[Any],
    spacing: ArrayLike,
    origin: ArrayLike,
    direction: ArrayLike,
    *,
    modality: str | None = None,
    segment_name: str | None = None,
) -> Volume:
    """Look at an array (z, y, x) without copying it. The geometry is SimpleITK's: x, y, z in LPS.

    With `segment_name`, the array is one segment of that name, made of every voxel above zero.
    """
    geometry = np.array(spacing, float), np.array(origin, float), np.array(direction, float).reshape(3, 3)
    metadata = {MODALITY: modality, "Segment0_Name": segment_name}
    known = {key: value for key, value in metadata.items() if value}
    grid = Grid(voxels.shape[2::-1], *geometry)
    return Volume(grid, lambda _: [(0, voxels)], math.prod(voxels.shape[3:]), known)


def read_occupied(volume: Volume) -> tuple[NDArray[Any], Grid] | None:
    """The part of a label map that is not background (z, y, x, layer), or None if all is."""
    parts = []
    for first, slab in volume.slabs(slice(0, volume.grid.shape[0])):
        depth, height, width = slab.shape[:3]
        box = occupied_box(slab.reshape(depth, height, -1))
        if box:
            z, y, flat = box
            x = slice(flat.start // volume.layers, -(-flat.stop // volume.layers))
            voxels = slab.reshape(depth, height, width, -1)[z, y, x].copy()
            parts.append((shifted((z, y, x), (first, 0, 0)), voxels))
    if not parts:
        return None
    spans = zip(*(box for box, _ in parts), strict=True)
    whole = tuple(slice(min(s.start for s in axis), max(s.stop for s in axis)) for axis in spans)
    grid = volume.grid.crop(whole)
    occupied = np.zeros((*grid.shape, volume.layers), parts[0][1].dtype)
    while parts:
        box, voxels = parts.pop()
        occupied[shifted(box, [-axis.start for axis in whole])] = voxels
    return occupied, grid


def shifted(box: Box, offsets: Iterable[int]) -> Box:
    return tuple(slice(part.start + by, part.stop + by) for part, by in zip(box, offsets, strict=True))


def read_window(volume: Volume, window: Grid) -> NDArray[Any]:
    """A copy of the voxels in a window of the volume's LPS grid."""
    return volume.grid.array_to_lps(read_box(volume, volume.grid.box_of(window)))


def read_box(volume: Volume, box: Box) -> NDArray[Any]:
    """A copy of some of an image's voxels. It lies in memory in LPS order, so that turning it is free."""
    z, y, x = box
    grid = volume.grid.crop(box)
    voxels = None
    for first, slab in volume.slabs(z):
        if voxels is None:
            voxels = grid.array_from_lps(np.empty(grid.to_lps().shape, slab.dtype))
        elif not np.can_cast(slab.dtype, voxels.dtype):  # each DICOM slice has its own rescaling
            voxels = voxels.astype(np.result_type(slab, voxels))
        part = slab[max(z.start - first, 0) : max(z.stop - first, 0), y, x]
        start = max(first - z.start, 0)
        voxels[start : start + len(part)] = part
    assert voxels is not None, "a box is never empty"
    return voxels
