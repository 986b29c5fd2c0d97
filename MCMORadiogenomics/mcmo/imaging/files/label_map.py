"""The segments of a label map, or of a Slicer .seg.nrrd file."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base import InputError
from mcmo.imaging.grid import RAS_TO_LPS, Grid
from mcmo.imaging.limits import MAX_LABELS
from mcmo.imaging.refusals import parsing
from mcmo.imaging.segments import SMOOTH_NOTE, Mask, Segment
from mcmo.imaging.volume import Volume, read_occupied

_OVERSHOOT = 0.25  # of a mask of zeros and ones after spline interpolation
_LABEL_NOISE = 0.02  # left by writers that store labels as scaled integers
_SWAPPED = "It holds a range of intensities, not labels. Are the image and the mask swapped?"


def read_segments(volume: Volume) -> list[Segment]:
    numbers = set(map(int, re.findall(r"^Segment(\d+)_(?:ID|Name)$", "\n".join(volume.metadata), re.M)))
    if volume.layers > 1 and not numbers:
        raise InputError(
            f"It has {volume.layers} values in each voxel, as a colour image does. Give a label map."
        )
    occupied = read_occupied(volume)
    if occupied is None:
        return []
    voxels, grid = occupied
    if not numbers:
        return _labelled_segments(voxels[..., 0], grid, volume)
    with parsing("a Slicer segmentation"):
        grid = _correct_old_geometry(grid, volume)
        return [_slicer_segment(volume, number, voxels, grid) for number in sorted(numbers)]


def _labelled_segments(voxels: NDArray[Any], grid: Grid, source: Volume) -> list[Segment]:
    if voxels.dtype.kind == "f":
        voxels = np.nan_to_num(voxels, nan=0)  # some tools mark the background so
    if voxels.min() < -1:
        raise InputError(_SWAPPED)
    values = _labels_in(voxels)
    if len(values) > 1 and voxels.dtype.kind == "f" and (values % 1).any():
        if values[0] >= -_OVERSHOOT and values[-1] <= 1 + _OVERSHOOT:
            return [Segment(1, lambda _: Mask(voxels >= 0.5, grid, (SMOOTH_NOTE,), source))]
        if np.abs(values - np.rint(values)).max() > _LABEL_NOISE:
            raise InputError(f"{_SWAPPED} If it was resampled, do that again with nearest neighbours.")
        voxels = np.rint(voxels)
        values = _labels_in(voxels)
    if len(values) > MAX_LABELS:
        raise InputError(_SWAPPED)
    return [Segment(float(value), partial(_draw, voxels, value, grid, source)) for value in values]


def _labels_in(voxels: NDArray[Any]) -> NDArray[Any]:
    flat = voxels.ravel()
    values = np.unique(np.append(flat[1:][flat[1:] != flat[:-1]], flat[:1]))  # one voxel of each run
    return values[values != 0]


def _slicer_segment(source: Volume, number: int, voxels: NDArray[Any], grid: Grid) -> Segment:
    """Before Slicer 4.11, each segment had a layer to itself and no label value."""
    metadata, prefix = source.metadata, f"Segment{number}_"
    layer = voxels[..., range(voxels.shape[-1])[int(metadata.get(f"{prefix}Layer", number))]]
    label = int(metadata[f"{prefix}LabelValue"]) if f"{prefix}LabelValue" in metadata else None
    identifier = metadata.get(f"{prefix}ID")
    name = metadata.get(f"{prefix}Name", identifier)
    return Segment(
        number + 1 if label is None else label, partial(_draw, layer, label, grid, source), name, identifier
    )


def _correct_old_geometry(grid: Grid, volume: Volume) -> Grid:
    """The oldest files are in RAS without saying so, and their first voxel is not at their origin."""
    if "Segmentation_Extent" not in volume.metadata:
        return grid
    start = [int(number) for number in volume.metadata["Segmentation_Extent"].split()[::2]]
    return replace(grid, origin=RAS_TO_LPS @ grid.points(start), direction=RAS_TO_LPS @ grid.direction)


def _draw(voxels: NDArray[Any], label: float | None, grid: Grid, source: Volume, _ct: Volume) -> Mask:
    return Mask(voxels > 0 if label is None else voxels == label, grid, source=source)
