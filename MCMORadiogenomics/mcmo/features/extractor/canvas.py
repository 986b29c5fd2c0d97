"""The image that pyradiomics would hand to its filters, of which only the parts asked for are ever made."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import SimpleITK as sitk

from mcmo.base import Bools, Floats, InputError
from mcmo.features.extractor.boxes import Voxels, box_between, covers, overlap, padded, placed, within
from mcmo.features.extractor.regrid import Regrid
from mcmo.features.extractor.steps import Setting, pad_distance, resampled_spacing
from mcmo.features.family import Shared
from mcmo.imaging import MAX_REGION_VOXELS, Box, Grid, Region, Volume, occupied_box, volume_of_array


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


def canvas_of(outline: Region, setting: Setting, shared: Shared) -> Canvas:
    """For an outline, which may be a nudged one, on the CT of the drawn one."""
    drawn = shared.drawn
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
            return _resampled(canvas, spacing, setting, shared)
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


def _resampled(source: Canvas, spacing: Floats, setting: Setting, shared: Shared) -> Canvas:
    regrid = Regrid(source.grid, spacing, source.box, pad_distance(setting))
    extent = regrid.extent
    if math.prod(regrid.new.crop(extent).size) > MAX_REGION_VOXELS:
        raise InputError(f"resampledPixelSpacing would give over {MAX_REGION_VOXELS:,} voxels. Raise it.")
    # The grown outline comes first, and its voxels serve the other nudged ones.
    latest: dict[str, tuple[Box, Voxels]] = shared.once("resampled", dict)
    key = json.dumps([spacing.tolist(), setting])
    if key not in latest or not covers(latest[key][0], extent):
        name = setting.get("interpolator", "sitkBSpline")
        latest[key] = (
            extent,
            regrid.image(source.read, getattr(sitk, name) if isinstance(name, str) else name),
        )
    held, image = latest[key]

    def read(box: Box) -> Voxels:
        return image[within(held, box)]

    mask = regrid.mask(source.mask)
    return Canvas(regrid.new, extent, extent, mask, read, partial(read, extent)).with_mask(mask, extent)
