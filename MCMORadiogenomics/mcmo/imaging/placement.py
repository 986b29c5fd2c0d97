"""Putting a mask on the CT's voxels, by position in the patient."""

import math
from dataclasses import replace

import numpy as np
import SimpleITK as sitk

from mcmo.base import Bools, InputError
from mcmo.imaging.grid import Grid, occupied_box
from mcmo.imaging.limits import MAX_REGION_VOXELS
from mcmo.imaging.segments import Mask

_TIE_BREAK = 2e-3  # voxels; a centre on the boundary of two voxels takes the later one, whatever the noise


def check_header_kept(mask: Grid, ct: Grid) -> None:
    """Refuse a mask that has the CT's array but a default header, as saving a bare array leaves it."""
    if sorted(mask.size) != sorted(ct.size):
        return
    default = not mask.origin.any() or ((mask.spacing == 1).all() and not np.allclose(ct.spacing, 1))
    if default and np.abs(mask.to_lps().corners() - ct.to_lps().corners()).max() > ct.spacing.min() / 2:
        raise InputError(
            f"It has the CT's array size, but its header seems lost: it is {mask.describe()}, and the CT is "
            f"{ct.describe()}. Save it with the CT's geometry (CopyInformation in SimpleITK)."
        )


def tight(mask: Mask | None) -> Mask | None:
    """The mask within its bounding box, or None if it is empty."""
    box = occupied_box(mask.voxels) if mask else None
    if mask is None or box is None:
        return None
    return replace(mask, voxels=mask.voxels[box], grid=mask.grid.crop(box))


def in_lps(mask: Mask) -> Mask:
    voxels = np.ascontiguousarray(mask.grid.array_to_lps(mask.voxels))
    return replace(mask, voxels=voxels, grid=mask.grid.to_lps())


def spread_over(mask: Mask, window: Grid) -> Bools:
    """The mask's voxels in another extent of its lattice."""
    voxels = np.zeros(window.shape, bool)
    here, there = window.overlap(mask.grid)
    voxels[here] = mask.voxels[there]
    return voxels


def check_region_size(grid: Grid) -> None:
    if math.prod(grid.size) > MAX_REGION_VOXELS:
        raise InputError(
            f"The box around the segment has {math.prod(grid.size):,} voxels; the limit is "
            f"{MAX_REGION_VOXELS:,}. Check that the segment holds the tumour alone."
        )


def onto_lattice(mask: Mask, lattice: Grid) -> Mask | None:
    """A tight mask on the voxels of an LPS grid, extended as far as it takes. None if none is hit."""
    mask = in_lps(mask)
    same = lattice.nearest_window(mask.grid)
    if same.coincides(mask.grid):
        check_region_size(same)
        return replace(mask, grid=same)
    corners = lattice.indices(mask.grid.corners())
    start = np.floor(corners.min(axis=0))
    window = lattice.window(start, np.ceil(corners.max(axis=0)) - start + 1)
    check_region_size(window)
    resampled = sitk.Resample(
        mask.grid.to_sitk(mask.voxels),
        size=window.size,  # type: ignore[arg-type]
        interpolator=sitk.sitkNearestNeighbor,
        outputOrigin=(window.origin + mask.grid.steps.sum(axis=1) * _TIE_BREAK).tolist(),
        outputSpacing=window.spacing.tolist(),
        outputDirection=window.direction.ravel().tolist(),
    )
    spacing = " x ".join(f"{step:.3g}" for step in mask.grid.spacing)
    note = f"The mask is on another grid ({spacing} mm), and was placed on the CT's by position."
    return tight(Mask(sitk.GetArrayFromImage(resampled).view(bool), window, (*mask.notes, note)))


def place(mask: Mask, ct: Grid) -> Mask:
    """A tight mask on the CT's LPS grid, and wholly inside it."""
    placed = onto_lattice(mask, ct)
    if placed is None:
        raise InputError("The segment is too small to cover one voxel of the CT. Check its outline.")
    inside = placed.voxels[ct.overlap(placed.grid)[1]]
    if inside.shape != placed.voxels.shape:
        extent = "partly" if inside.any() else "wholly"
        raise InputError(
            f"The segment lies {extent} outside the CT: it spans {_span(placed.grid)}, and the CT "
            f"{_span(ct)}. Give the whole scan on which it was drawn."
        )
    return placed


def _span(grid: Grid) -> str:
    spans = zip("LPS", grid.corners().min(axis=0), grid.corners().max(axis=0), strict=True)
    return ", ".join(f"{axis} {low:.0f} to {high:.0f}" for axis, low, high in spans) + " mm"
