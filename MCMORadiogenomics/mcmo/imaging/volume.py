"""An image whose header is known, and of whose voxels only the needed part is kept."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcmo.imaging.grid import Box, Grid, occupied_box

MODALITY = "0008|0060"
"""The key under which SimpleITK keeps the DICOM modality."""

Slab = tuple[int, NDArray[Any]]
"""The number of the first slice, and whole slices from there on: z, y, x and perhaps layers."""


@dataclass(frozen=True, eq=False)
class Volume:
    grid: Grid
    slabs: Callable[[slice], Iterable[Slab]]
    """Yields, in order, at least the slices asked for."""
    layers: int = 1
    metadata: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.grid.check(self.layers)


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


def read_box(volume: Volume, box: Box) -> NDArray[Any]:
    """A copy of some of an image's voxels."""
    z, y, x = box
    parts = [
        slab[max(z.start - first, 0) : max(z.stop - first, 0), y, x].copy() for first, slab in volume.slabs(z)
    ]
    return np.concatenate(parts) if len(parts) > 1 else parts[0]
