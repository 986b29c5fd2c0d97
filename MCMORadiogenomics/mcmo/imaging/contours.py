"""Small changes to a contour, and the agreement of two."""

from dataclasses import replace

import numpy as np

from mcmo.base import Bools
from mcmo.imaging.placement import onto_lattice
from mcmo.imaging.region import Region
from mcmo.imaging.segments import Mask

_SHIFTS = {"left": (2, 1), "right": (2, -1), "posterior": (1, 1), "anterior": (1, -1)}


def contour_variants(region: Region) -> dict[str, Region]:
    """The contour grown, shrunk and shifted by one voxel, leaving out any that vanishes.

    Changes stay within the axial plane, where readers draw and where a voxel is about 1 mm on any scan.
    """
    moved = {f"shifted_{name}": _move(region.mask, *shift) for name, shift in _SHIFTS.items()}
    grown, shrunk = region.mask.copy(), region.mask.copy()
    for mask in moved.values():
        grown |= mask
        shrunk &= mask
    masks = {"grown": grown, "shrunk": shrunk, **moved}
    return {name: replace(region, mask=mask) for name, mask in masks.items() if mask.any()}


def dice(first: Region, second: Region) -> float:
    """The overlap of two contours in the patient, from 0 to 1, on the finer of their grids."""
    fine, coarse = sorted((first, second), key=lambda region: region.grid.voxel_mm3)
    ours, grid = fine.mask[fine.box], fine.grid.crop(fine.box)
    theirs = onto_lattice(Mask(coarse.mask[coarse.box], coarse.grid.crop(coarse.box)), grid)
    if theirs is None:
        return 0.0
    here, there = grid.overlap(theirs.grid)
    both = ours[here] & theirs.voxels[there]
    return float(2 * np.count_nonzero(both) / (np.count_nonzero(ours) + np.count_nonzero(theirs.voxels)))


def _move(mask: Bools, axis: int, step: int) -> Bools:
    moved = np.roll(mask, step, axis)
    np.moveaxis(moved, axis, 0)[0 if step > 0 else -1] = False
    return moved
