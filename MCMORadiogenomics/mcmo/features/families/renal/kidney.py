"""The tumour against its kidney: how far it sticks out, where they touch, and which is brighter."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from mcmo.base import Bools, Floats
from mcmo.features.families.renal import KIDNEY_REACH_MM
from mcmo.features.families.renal.morphology import at_most, open_faces, shrunk
from mcmo.features.families.renal.outline import within_outline
from mcmo.features.families.renal.patch import Patch

NEARBY_MM = 15.0
"""How much of the kidney the tumour's attenuation is compared with."""

_GAP_MM = 1.5  # two outlines that were drawn one after the other seldom meet exactly
_TOUCHING_MM = 5.0
_SLIVER_MM = 1.2
_TIP_MM = 4.0
_SAMPLES = 6000
_TISSUE_BELOW_HU = 400  # above it are calcium and excreted contrast
_LEAST_KIDNEY_HU = 10


class Kidney:
    """The kidney beside the tumour as it was drawn. The measures take that patch, or a nudged one."""

    def __init__(self, drawn: Patch, segment: Bools) -> None:
        self._drawn = drawn
        self._wide = Patch(drawn.region, KIDNEY_REACH_MM)
        self.mask = _beside_tumour(self._wide, self._wide.mask_of(segment))
        self._offset = (drawn.start - self._wide.start) // drawn.block
        self._patch_box = tuple(map(slice, self._offset, self._offset + drawn.tumour.shape))

    def exophytic(self, patch: Patch) -> Bools:
        """The part of the tumour outside the kidney's outline, as that would run without it."""
        return patch.tumour & ~self._within_outline

    def contact_area(self, patch: Patch) -> float:
        """In mm². Each face of a voxel counts by how squarely the smooth surface lies over it."""
        kidney = self.mask[self._patch_box]
        last = np.array(kidney.shape) - 1
        area = 0.0
        for axis in range(3):
            inside, outside = open_faces(patch.tumour, axis)
            normals = patch.normals(inside)
            past_gap = np.clip(outside + np.rint(normals * _GAP_MM / patch.spacing).astype(int), 0, last)
            touching = kidney[tuple(outside.T)] | kidney[tuple(past_gap.T)]
            area += np.abs(normals[touching, axis]).sum() * patch.voxel_mm3 / patch.spacing[axis]
        return area

    def attenuation_ratio(self, patch: Patch) -> float:
        """The tumour's 90th percentile over the nearby kidney's, which is its cortex. NaN without tissue."""
        tumour = _bright_part(patch.denoised[patch.interior if patch.interior.any() else patch.tumour])
        return tumour / self._cortex_hu if self._cortex_hu >= _LEAST_KIDNEY_HU else np.nan

    @cached_property
    def _cortex_hu(self) -> float:
        voxels = at_most(_SAMPLES, np.argwhere(self.mask[self._patch_box]))
        distances = self._distances_from_tumour((voxels + self._offset) * self._drawn.spacing)
        return _bright_part(self._drawn.denoised[tuple(voxels[distances <= NEARBY_MM].T)])

    @cached_property
    def _within_outline(self) -> Bools:
        return within_outline(self.mask, self._wide, self._distances_from_tumour)[self._patch_box]

    def _distances_from_tumour(self, points: Floats) -> Floats:
        return self._tumour_surface.query(points, distance_upper_bound=KIDNEY_REACH_MM)[0]

    @cached_property
    def _tumour_surface(self) -> KDTree:
        voxels = np.concatenate([open_faces(self._drawn.tumour, axis)[0] for axis in range(3)])
        return KDTree((at_most(_SAMPLES, voxels) + self._offset) * self._drawn.spacing)


def _beside_tumour(patch: Patch, segment: Bools) -> Bools:
    """Without the tumour, the other kidney, and the film that is left where an outline ran around both."""
    kidney = segment & ~patch.tumour
    solid = shrunk(kidney, patch.spacing, max(_SLIVER_MM, *patch.spacing[1:]))
    kidney &= patch.grown(solid, _TIP_MM)
    pieces, count = ndimage.label(kidney)
    touches = np.zeros(count + 1, bool)
    touches[pieces[kidney & patch.grown(patch.tumour, _TOUCHING_MM)]] = True
    return kidney if touches[1:].all() else touches[pieces]


def _bright_part(values: NDArray[np.float32]) -> float:
    tissue = values[values < _TISSUE_BELOW_HU]
    return float(np.percentile(tissue, 90)) if len(tissue) else np.nan
