"""The image that pyradiomics would hand to its filters, of which only the parts asked for are ever made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from mcmo.base import Bools, Floats, InputError
from mcmo.features.extractor.boxes import Box, box_between, overlap, padded, placed, starts, stops, within
from mcmo.features.extractor.steps import INTERPOLATOR_REACH, Setting, pad_distance, resampled_spacing
from mcmo.imaging import MAX_REGION_VOXELS, Grid, Region, Volume, occupied_box, volume_of_array

Voxels = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Canvas:
    """Every box here counts from the first voxel of `grid`, which starts where the whole CT does."""

    grid: Grid
    extent: Box
    """All that pyradiomics would keep of the image."""
    box: Box
    """The tumour's bounding box."""
    mask: Bools
    """Within `box`."""
    read: Callable[[Box], Voxels]
    extremes: Callable[[], Voxels]
    """Gives values that include the lowest and the highest within `extent`."""

    def with_mask(self, mask: Bools, box: Box) -> "Canvas":
        """With another mask, which fills that box."""
        tight = occupied_box(mask)
        if tight is None:
            raise InputError("No voxel of the segment is left after resampling. Choose smaller voxels.")
        return replace(self, box=placed(box, tight), mask=mask[tight])

    def cut_to(self, extent: Box) -> "Canvas":
        extent = overlap(extent, self.extent)
        return replace(self, extent=extent, extremes=partial(self.read, extent))


def canvas_of(outline: Region, drawn: Region, setting: Setting) -> Canvas:
    """For an outline, which may be a nudged one, on the CT of the drawn one."""
    grid = drawn.scan_grid
    scan = drawn.scan or volume_of_array(drawn.image, grid.spacing, grid.origin, grid.direction)

    def read(box: Box) -> Voxels:
        return _normalised(drawn.read_scan(box), scan, setting)

    def extremes() -> Voxels:
        return _normalised(np.array(scan.extremes), scan, setting)

    box = grid.box_of(outline.grid.crop(outline.box))
    canvas = Canvas(grid, box_between((0, 0, 0), grid.shape), box, outline.mask[outline.box], read, extremes)
    wanted = resampled_spacing(setting)
    if wanted is not None:
        if len(wanted) != 3:
            raise ValueError("resampledPixelSpacing has the wrong dimensionality; give three numbers")
        is_kept = np.equal(wanted, 0) | np.equal(canvas.mask.shape[::-1], 1)
        spacing = np.where(is_kept, grid.spacing, wanted)
        if not np.allclose(grid.spacing, spacing):
            return _resampled(canvas, spacing, setting)
    if wanted is not None or setting.get("preCrop"):
        return canvas.cut_to(padded(box, pad_distance(setting)))
    return canvas


def _normalised(voxels: Voxels, scan: Volume, setting: Setting) -> Voxels:
    if not setting.get("normalize"):
        return voxels
    mean, deviation = scan.moments
    scores = (voxels.astype(float) - mean) * (1 / deviation)  # rounded as in ITK
    limit = setting.get("removeOutliers")
    if limit is not None:
        scores = scores.clip(-limit, limit)
    return scores * setting.get("normalizeScale", 1)


def _resampled(source: Canvas, spacing: Floats, setting: Setting) -> Canvas:
    """Both grids start at the CT's first corner. Vectors run x, y, z, as in pyradiomics."""
    old = source.grid
    ratio = old.spacing / spacing
    size = np.ceil(old.size * ratio)
    first = np.floor((np.array(starts(source.box)[::-1]) - 0.5) * ratio - pad_distance(setting)).clip(0)
    last = np.ceil((np.array(stops(source.box)[::-1]) - 0.5) * ratio + pad_distance(setting)).clip(
        0, size - 1
    )
    if np.prod(last + 1 - first) > MAX_REGION_VOXELS:
        raise InputError(f"resampledPixelSpacing would give over {MAX_REGION_VOXELS:,} voxels. Raise it.")
    corner = 0.5 * (spacing - old.spacing) / old.spacing  # the first new centre, in old voxels
    grid = Grid(tuple(map(int, size)), spacing, old.points(corner), old.direction)
    extent = box_between(first[::-1], last[::-1] + 1)
    target = _Target(old, grid.crop(extent), corner + first / ratio)

    reached = box_between(np.floor(target.first)[::-1], np.ceil(corner + last / ratio)[::-1] + 1)
    window = overlap(padded(reached, INTERPOLATOR_REACH), source.extent)
    interpolator = setting.get("interpolator", "sitkBSpline")
    if isinstance(interpolator, str):
        interpolator = getattr(sitk, interpolator)
    if interpolator == sitk.sitkBSpline:
        image = target.by_splines(source.read(window), window)
    else:
        image = target.by_itk(source.read(window), window, interpolator)
    mask = target.by_itk(source.mask.view(np.uint8), source.box, sitk.sitkNearestNeighbor).view(bool)
    canvas = Canvas(grid, extent, extent, mask, lambda box: image[within(extent, box)], lambda: image)
    return canvas.with_mask(mask, extent)


@dataclass(frozen=True, eq=False)
class _Target:
    """New voxels, to be filled from a box of the old ones."""

    old: Grid
    new: Grid
    first: Floats
    """The centre of the first new voxel, in old voxels."""

    def by_itk(self, voxels: Voxels, box: Box, interpolator: int) -> Voxels:
        # New centres often fall midway between old ones, where rounding decides. It decides as it does for
        # pyradiomics only if the image starts where the whole CT does.
        from_corner = self.old.to_sitk(np.pad(voxels, [(start, 0) for start in starts(box)]))
        origin = from_corner.TransformContinuousIndexToPhysicalPoint(self.first.tolist())
        return _resample(from_corner, self.new.size, origin, self.new.spacing.tolist(), interpolator)

    def by_splines(self, voxels: Voxels, box: Box) -> Voxels:
        """One axis at a time, which is many times quicker than ITK's 64 weights for each voxel."""
        result = voxels.astype(float)
        steps = self.new.spacing / self.old.spacing
        for part, first, step, count in zip(box, self.first[::-1], steps[::-1], self.new.shape, strict=True):
            weights = _spline_weights(part.stop - part.start, first - part.start, step, count)
            result = np.tensordot(result, weights, axes=(0, 0))  # the new axis comes last
        if voxels.dtype.kind != "f":
            result = result.clip(np.iinfo(voxels.dtype).min, np.iinfo(voxels.dtype).max)
        return result.astype(voxels.dtype)  # ITK, too, drops the fraction


def _spline_weights(length: int, first: float, step: float, count: int) -> Floats:
    """What each old voxel (row) gives each new one: ITK's answer for rows that hold a single 1."""
    identity = sitk.GetImageFromArray(np.eye(length))
    return _resample(identity, (count, length), (first, 0), (step, 1), sitk.sitkBSpline)


def _resample(
    image: sitk.Image,
    size: Sequence[int],
    origin: Sequence[float],
    spacing: Sequence[float],
    interpolator: int,
) -> Voxels:
    resampler = sitk.ResampleImageFilter()
    resampler.SetReferenceImage(image)
    resampler.SetSize(size)
    resampler.SetOutputOrigin(origin)
    resampler.SetOutputSpacing(spacing)
    resampler.SetInterpolator(interpolator)
    return sitk.GetArrayFromImage(resampler.Execute(image))
