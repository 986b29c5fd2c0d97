"""Finding an outlined tumour on another CT of the same patient.

Between phases the kidney moves with the breath, and near the tumour that is close to a pure shift. Values
are clamped so that enhanced and unenhanced tissue look alike, and what is matched is their border with fat.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from mcmo.base import Bools, Floats, InputError
from mcmo.imaging.grid import Grid
from mcmo.imaging.volume import Volume, read_box

if TYPE_CHECKING:
    from mcmo.imaging.region import Region

MATCH_MARGIN_MM = 20.0
"""How much of the tumour's surroundings is matched."""

_FARTHEST_MM = 30.0  # along each axis; more than a kidney moves between two held breaths
_CLAMP_HU = (-100, 60)
_FAT_HU = -50
_FINEST_MM = 1.5
_VOXELS_ACROSS = 48  # a large tumour is matched on larger voxels, and so takes no longer
_LEAST_OVERLAP = 0.5
_LEAST_CORRELATION = 0.7
_MOST_ON_FAT = 0.1
_NOT_COVERED = "it does not cover the place where the tumour was outlined"


@dataclass(frozen=True)
class Match:
    shift_mm: tuple[float, ...]
    """From the outline's place to the tumour's on the other CT: left, posterior, superior."""
    correlation: float
    """Of the edges around the tumour on the two scans, after the shift."""

    @property
    def distance_mm(self) -> float:
        return float(np.linalg.norm(self.shift_mm))

    @property
    def note(self) -> str:
        return (
            f"The outline was carried from another CT and moved by {self.distance_mm:.1f} mm "
            f"(correlation {self.correlation:.2f}). Check it on this one."
        )


def match_outline(region: Region, ct: Volume) -> Match:
    """Where the tumour of `region` lies on another CT, of which only a box is read.

    Raises:
        InputError: If that CT does not show the same place.
    """
    region = region.cropped(MATCH_MARGIN_MM)
    voxel_mm = max(_FINEST_MM, float(np.max(region.grid.spacing * region.grid.size)) / _VOXELS_ACROSS)
    lattice = _lattice(region.grid, voxel_mm)
    drawn_on = _resampled(_simplified(region.image, region.grid, voxel_mm), lattice)
    other = _simplified(*_within_reach(ct, region.grid), voxel_mm)
    tumour = _resampled(region.grid.to_sitk(region.mask), lattice) >= 0.5
    near = (_distance_from(tumour, lattice) <= MATCH_MARGIN_MM) & np.isfinite(drawn_on)

    shift = _search(drawn_on, near, lattice, other)
    shift = _refine(drawn_on, near, lattice, other, shift)
    found = _resampled(other, lattice, shift)
    if np.isfinite(found[near]).mean() < _LEAST_OVERLAP:
        raise _refusal(_NOT_COVERED)
    correlation = _edge_correlation(drawn_on, found, near)
    if correlation < _LEAST_CORRELATION:
        raise _refusal(
            f"the tumour's surroundings match poorly (correlation {correlation:.2f}; "
            f"{_LEAST_CORRELATION} is needed)"
        )
    if np.abs(shift).max() > _FARTHEST_MM + voxel_mm:
        raise _refusal(f"the tumour seems to lie {np.linalg.norm(shift):.0f} mm away, too far for a breath")
    solid = tumour & (drawn_on > 0)
    if np.count_nonzero(found[solid] < _FAT_HU) > _MOST_ON_FAT * np.count_nonzero(tumour):
        raise _refusal("it shows fat or gas where the tumour should be")
    return Match(tuple(shift.tolist()), correlation)


def _within_reach(ct: Volume, grid: Grid) -> tuple[NDArray[Any], Grid]:
    """The voxels of the CT to which those of `grid` may have moved, in the order of a region's."""
    lps = ct.grid.to_lps()
    corners, reach = lps.indices(grid.corners()), _FARTHEST_MM / lps.spacing
    start = np.maximum(np.floor(corners.min(axis=0) - reach), 0)
    stop = np.minimum(np.ceil(corners.max(axis=0) + reach), lps.size)
    if (stop - start < 2).any():
        raise _refusal(_NOT_COVERED)
    window = lps.window(start, stop - start)
    return ct.grid.array_to_lps(read_box(ct, ct.grid.box_of(window))), window


def _simplified(voxels: NDArray[Any], grid: Grid, voxel_mm: float) -> sitk.Image:
    """Clamped, and averaged into voxels of up to this size."""
    clamped = np.nan_to_num(voxels).clip(np.int16(_CLAMP_HU[0]), np.int16(_CLAMP_HU[1])).astype(np.int8)
    factors = np.clip(np.rint(voxel_mm / grid.spacing), 1, grid.size).astype(int)
    return sitk.BinShrink(grid.to_sitk(clamped), factors.tolist())


def _lattice(grid: Grid, voxel_mm: float, margin_mm: float = 0.0) -> Grid:
    """Cubes that cover a grid and a margin."""
    extent = grid.spacing * grid.size + 2 * margin_mm
    size = tuple(np.ceil(extent / voxel_mm).astype(int).tolist())
    origin = grid.corners()[0] + grid.direction.sum(axis=1) * (voxel_mm / 2 - margin_mm)
    return Grid(size, np.full(3, voxel_mm), origin, grid.direction)


def _resampled(image: sitk.Image, lattice: Grid, shift: Floats | None = None) -> NDArray[np.float32]:
    """The image's values at the lattice's shifted points, and NaN beyond the image."""
    reference = lattice.to_sitk(np.zeros(lattice.shape, bool))
    moved = sitk.TranslationTransform(3, (0, 0, 0) if shift is None else shift.tolist())
    resampled = sitk.Resample(image, reference, moved, sitk.sitkLinear, np.nan, sitk.sitkFloat32)
    return sitk.GetArrayFromImage(resampled)


def _distance_from(mask: NDArray[Any], lattice: Grid) -> NDArray[np.float32]:
    distances = sitk.SignedMaurerDistanceMap(
        lattice.to_sitk(mask), squaredDistance=False, useImageSpacing=True
    )
    return sitk.GetArrayFromImage(distances)


def _search(drawn_on: NDArray[Any], near: NDArray[Any], lattice: Grid, other: sitk.Image) -> Floats:
    """The best of all shifts by whole coarse voxels, so that no nearer likeness can trap the refinement."""
    coarse_mm = 3 * float(lattice.spacing[0])
    reach = int(np.ceil(_FARTHEST_MM / coarse_mm))
    pattern = _resampled(lattice.to_sitk(np.where(near, drawn_on, np.nan)), _lattice(lattice, coarse_mm))
    searched = _resampled(other, _lattice(lattice, coarse_mm, reach * coarse_mm))
    images = [sitk.GetImageFromArray(np.nan_to_num(array)) for array in (searched, pattern)]
    masks = [sitk.GetImageFromArray(np.isfinite(array).astype(np.float32)) for array in (searched, pattern)]
    overlap = int(_LEAST_OVERLAP * np.isfinite(pattern).sum())
    correlations = sitk.MaskedFFTNormalizedCorrelation(images[0], images[1], masks[0], masks[1], overlap)
    scores = sitk.GetArrayFromImage(correlations)
    scores = scores[tuple(slice(side - 1, side + 2 * reach) for side in pattern.shape)]
    steps = np.array(np.unravel_index(scores.argmax(), scores.shape)[::-1]) - reach
    return lattice.direction @ steps * coarse_mm


def _refine(
    drawn_on: NDArray[Any], near: NDArray[Any], lattice: Grid, other: sitk.Image, shift: Floats
) -> Floats:
    method = sitk.ImageRegistrationMethod()
    method.SetNumberOfWorkUnits(1)  # threads would add up in another order on another machine
    method.SetMetricAsCorrelation()
    method.SetMetricFixedMask(lattice.to_sitk(near))
    method.SetInterpolator(sitk.sitkLinear)
    method.SetOptimizerAsRegularStepGradientDescent(
        learningRate=float(lattice.spacing[0]),
        minStep=0.1,
        numberOfIterations=40,
        gradientMagnitudeTolerance=1e-8,
    )
    method.SetInitialTransform(sitk.TranslationTransform(3, shift.tolist()))
    try:
        moved = method.Execute(lattice.to_sitk(np.nan_to_num(drawn_on)), sitk.Cast(other, sitk.sitkFloat32))
    except RuntimeError:  # no overlap, or too few slices to take a gradient
        raise _refusal(_NOT_COVERED) from None
    return np.array(moved.GetParameters())


def _edge_correlation(first: NDArray[Any], second: NDArray[Any], near: Bools) -> float:
    """The correlation of two images' detail. That of the images is high for any two kidneys in fat."""
    known = np.isfinite(first) & np.isfinite(second)
    details = []
    for image in first, second:
        detail = _blurred(image, known, voxels=1) - _blurred(image, known, voxels=2)
        details.append(detail[near & known])
    if min(detail.std() for detail in details) < 0.01:
        return 0.0
    return float(np.corrcoef(details)[0, 1])


def _blurred(image: NDArray[Any], known: Bools, voxels: int) -> NDArray[Any]:
    def blur(array: NDArray[Any]) -> NDArray[np.float32]:
        return sitk.GetArrayFromImage(sitk.DiscreteGaussian(sitk.GetImageFromArray(array), [voxels**2] * 3))

    return blur(np.where(known, image, 0)) / np.maximum(blur(known.astype(np.float32)), 1e-6)


def _refusal(reason: str) -> InputError:
    return InputError(
        f"The outline cannot be carried to this CT: {reason}. Check that it is the same patient's scan from "
        "the same visit, or outline the tumour on it."
    )
