"""The tumour's neighbourhood on voxels of about a millimetre, which all the renal measures share."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from mcmo.base import Bools, Floats, Ints
from mcmo.features.families.renal.morphology import grown
from mcmo.imaging import Region, occupied_box

EDGE_MM = 2.0
"""How deep the surroundings reach into an outline, by the scanner's blur and the reader's hand."""

_FINEST_MM = 0.75  # finer voxels hold noise, and no more detail
_VOXELS_ACROSS = 110  # a large tumour gets larger voxels, and so takes little longer
_DENOISING_MM = 0.8
_AIR_HU = -1000.0


class Patch:
    """A box around the tumour, with fine voxels averaged in whole blocks. Axes are in the arrays' order.

    The box and its blocks are laid out from the tumour, so that no result depends on the region's margin.
    A nudged outline keeps the layout and the CT's values of the patch that was `drawn`.
    """

    def __init__(self, region: Region, margin_mm: float, drawn: "Patch | None" = None) -> None:
        self.region, self._drawn = region, drawn
        native = region.grid.spacing[::-1].round(4)
        start, stop = np.array([(part.start, part.stop) for part in (drawn or self).region.box]).T
        voxel_mm = max(_FINEST_MM, ((stop - start) * native).max() / _VOXELS_ACROSS)
        self.block = np.clip(np.rint(voxel_mm / native), 1, (stop - start + 1) // 2).astype(int)
        self.spacing = native * self.block

        margin = np.ceil(margin_mm / self.spacing).astype(int)
        self.start = start - np.minimum(margin, start // self.block) * self.block
        wanted = -((self.start - stop) // self.block) + margin
        counts = np.minimum(wanted, (region.mask.shape - self.start) // self.block)
        self._box = tuple(map(slice, self.start, self.start + counts * self.block))
        self.tumour = self.mask_of(region.mask)
        if not self.tumour.any():  # a lace of single voxels
            self.tumour = self._averaged(region.mask) > 0

    @property
    def voxel_mm3(self) -> float:
        return float(self.spacing.prod())

    @cached_property
    def image(self) -> NDArray[np.float32]:
        if self._drawn:
            return self._drawn.image
        return np.nan_to_num(self._averaged(self.region.image), False, _AIR_HU, _AIR_HU, _AIR_HU)

    @cached_property
    def denoised(self) -> NDArray[np.float32]:
        return self._drawn.denoised if self._drawn else self.blurred(self.image, _DENOISING_MM)

    @cached_property
    def interior(self) -> Bools:
        """The tumour without its edge, which is at least a voxel deep. It may be empty."""
        return ~self.grown(~self.tumour, EDGE_MM)

    def blurred(self, array: NDArray[Any], sigma_mm: float) -> NDArray[np.float32]:
        return ndimage.gaussian_filter(array, sigma_mm / self.spacing, output=np.float32, truncate=3)

    def grown(self, mask: Bools, radius_mm: float) -> Bools:
        """By at least a voxel along every axis, since a slice mixes all that lies within it."""
        return grown(mask, self.spacing, np.maximum(radius_mm, self.spacing))

    def highest_within(self, array: NDArray[Any], reach_mm: float) -> NDArray[Any]:
        reach = np.maximum(np.rint(reach_mm / self.spacing), 1).astype(int)
        return ndimage.maximum_filter(array, 2 * reach + 1)

    def box_around(self, mask: Bools, margin_mm: float) -> tuple[slice, ...]:
        box = occupied_box(mask)
        assert box is not None
        margins = np.ceil(margin_mm / self.spacing).astype(int)
        return tuple(slice(max(s.start - by, 0), s.stop + by) for s, by in zip(box, margins, strict=True))

    def normals(self, voxels: Ints) -> Floats:
        """Unit vectors out of the tumour, at voxels of its surface."""
        last = np.array(self.tumour.shape) - 1
        slopes = np.empty(voxels.shape)
        for axis, step in enumerate(np.eye(3, dtype=int)):
            before, after = np.maximum(voxels - step, 0), np.minimum(voxels + step, last)
            fall = self._smooth_tumour[tuple(before.T)] - self._smooth_tumour[tuple(after.T)]
            slopes[:, axis] = fall / self.spacing[axis]
        return slopes / np.maximum(np.linalg.norm(slopes, axis=1, keepdims=True), 1e-12)

    def mask_of(self, mask: Bools) -> Bools:
        """One of the region's masks on these voxels."""
        if (self.block == 1).all():
            return np.ascontiguousarray(mask[self._box])
        # A block that is half full goes by its first voxel, so that masks neither swell nor shrink.
        share = self._averaged(mask)
        first = mask[self._box][:: self.block[0], :: self.block[1], :: self.block[2]]
        return (share > 0.5) | ((share == 0.5) & first)

    def on_region(self, part: Bools) -> Bools:
        """A part of the tumour, back on the region's grid."""
        for axis, repeats in enumerate(self.block):
            part = part.repeat(repeats, axis)
        whole = np.zeros_like(self.region.mask)
        whole[self._box] = part
        return whole & self.region.mask

    def region_indices(self, indices: Floats) -> Floats:
        return self.start + (indices + 0.5) * self.block - 0.5

    @cached_property
    def _smooth_tumour(self) -> NDArray[np.float32]:
        """Blurred enough to hide the steps between slices."""
        return self.blurred(self.tumour.view(np.uint8), max(1.5, 0.7 * self.spacing.max()))

    def _averaged(self, array: NDArray[Any]) -> NDArray[np.float32]:
        total = array[self._box]
        for axis, count in enumerate(self.block):
            if count > 1:
                layers = np.moveaxis(total, axis, 0)
                summed = layers[::count].astype(np.float32)
                for offset in range(1, count):
                    summed += layers[offset::count]
                total = np.moveaxis(summed, 0, axis)
        return np.divide(total, self.block.prod(), dtype=np.float32)
