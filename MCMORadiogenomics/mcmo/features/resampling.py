"""Thicker slices, and other pixels, as a scanner would have made them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base import Bools, Floats, InputError, Ints
from mcmo.imaging import MAX_REGION_VOXELS, Region, check_measurable


@dataclass(frozen=True, eq=False)
class Resampled:
    """The tumour's bounding box on the new grid."""

    image: NDArray[Any]
    mask: Bools
    spacing: tuple[float, ...]
    """In the arrays' order: z, y, x."""
    notes: tuple[str, ...]

    def checked_values(self) -> Floats:
        """The values inside the mask, if they can be measured."""
        check_measurable(self.mask, resampled=True)
        values = self.image[self.mask].astype(float, copy=False)
        if not np.isfinite(values).all():
            raise InputError("The CT has NaN or infinite values beside the tumour. Give the original CT.")
        return values


def resample(region: Region, slice_thickness: float | None, pixel_spacing: float | None) -> Resampled:
    """Cover the tumour with slabs of the new size, centred on it, along each axis that changes.

    A slab's value is the mean of the voxels in it, weighted by overlap. Its mask is that of the voxel that
    holds its centre.
    """
    old = region.spacing[::-1]
    wanted = (slice_thickness, pixel_spacing, pixel_spacing)
    changes = {axis: mm for axis, mm in enumerate(wanted) if mm and _microns(mm) != _microns(old[axis])}
    spacing = tuple(changes.get(axis, old[axis]) for axis in range(3))
    mask = region.mask[region.box]
    if mask.size * math.prod(old) / math.prod(spacing) > MAX_REGION_VOXELS:
        raise InputError(f"Resampling would give over {MAX_REGION_VOXELS:,} voxels. Choose larger ones.")
    image = region.image[tuple(slice(None) if axis in changes else region.box[axis] for axis in range(3))]
    cut_short = False
    for axis, mm in changes.items():
        overlaps, centres = _slabs(region.box[axis], image.shape[axis], _microns(old[axis]), _microns(mm))
        image, mask = _average(image, overlaps, axis), mask.take(centres, axis)
        cut_short |= bool(np.ptp(overlaps.sum(axis=1))) or overlaps[0].sum() < 2 * _microns(mm)
    note = "The CT ends within the tumour's outermost resampled slice, so that averages fewer voxels."
    return Resampled(image, mask, spacing, (note,) if cut_short else ())


def _microns(mm: float) -> int:
    """Whole numbers keep the noise in a header's spacing from moving a boundary or a grey level."""
    return round(mm * 1000)


def _slabs(tumour: slice, length: int, old: int, new: int) -> tuple[Ints, Ints]:
    """How much of each voxel lies in each slab, in half microns, and the tumour's voxel at each centre."""
    extent = (tumour.stop - tumour.start) * old
    count = -(-extent // new)
    edges = extent - count * new + 2 * new * np.arange(count + 1)
    voxel_edges = 2 * old * (np.arange(length + 1) - tumour.start)
    overlaps = np.diff(np.clip(voxel_edges, edges[:-1, None], edges[1:, None]))
    return overlaps, (edges[:-1] + new) // (2 * old)


def _average(image: NDArray[Any], overlaps: Ints, axis: int) -> Floats:
    voxels = np.moveaxis(image, axis, 0)
    means = np.empty((len(overlaps), *voxels.shape[1:]))
    for mean, weights in zip(means, overlaps, strict=True):
        (inside,) = weights.nonzero()
        part = slice(inside[0], inside[-1] + 1)
        np.einsum("i,ijk->jk", weights[part].astype(float), voxels[part], out=mean)
        mean /= weights.sum()
    return np.moveaxis(means, 0, axis)
