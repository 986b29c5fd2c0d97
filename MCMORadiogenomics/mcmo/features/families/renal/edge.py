"""How gradually the tumour meets its surroundings.

A blurred step is fitted to many profiles across the outline. Its height and place are free, so neither the
contrast nor a small error of the outline changes its width.
"""

import numpy as np
from scipy import ndimage
from scipy.special import ndtr

from mcmo.base import Floats
from mcmo.features.families.renal.morphology import at_most, open_faces
from mcmo.features.families.renal.patch import Patch

_REACH_MM = (4.0, 8.0)  # to either side of the outline: at first, and at most
_PROFILES = 400
_STEP_MM = 0.5
_STEEPEST = 0.25  # the sine of the surface's tilt, beyond which a slice's thickness blurs the edge
_SIGMAS_MM = np.geomspace(0.15, 7, 64)
_CENTRES_MM = np.linspace(-3, 3, 31)
_WIDTH_PER_SIGMA = 2.563  # from 10% to 90% of the step
_LEAST_FIT = 0.7  # the share of a profile's variance that the step must explain
_LEAST_STEP_HU = 10
_FEWEST_PROFILES = 5


def edge_width(patch: Patch) -> float:
    """From 10% to 90% of the step, in mm. NaN if too few profiles show one."""
    radius = np.sqrt(patch.tumour.sum(axis=(1, 2)).max() * patch.spacing[1:].prod() / np.pi)
    shortest, longest = _REACH_MM
    distances = np.arange(-longest, longest + _STEP_MM, _STEP_MM)
    distances = distances[distances >= -radius]
    profiles = _profiles(patch, distances, half_width_mm=min(2.0, radius / 5))
    interpolation_variance = np.prod(patch.region.spacing[:2]) / 6

    def width_within(reach: float) -> float:
        near = np.abs(distances) <= reach
        return _typical_width(profiles[:, near], distances[near], interpolation_variance)

    # Long profiles run into necrosis and other organs, so they are only as long as the edge needs.
    first_guess = width_within(shortest)
    return width_within(longest if np.isnan(first_guess) else max(shortest, 1.5 * first_guess))


def _typical_width(profiles: Floats, distances: Floats, interpolation_variance: float) -> float:
    """The mean of the middle half of the widths that fit the profiles best."""
    profiles = profiles[np.isfinite(profiles).all(axis=1)]
    profiles -= profiles.mean(axis=1, keepdims=True)
    sigmas = np.sqrt(_SIGMAS_MM**2 + interpolation_variance)
    steps = ndtr((distances - _CENTRES_MM[:, None]) / sigmas[:, None, None]).reshape(-1, len(distances))
    steps -= steps.mean(axis=1, keepdims=True)
    steps /= np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-6)

    fits = np.abs(profiles @ steps.T)
    best, fit = fits.argmax(axis=1), fits.max(axis=1)
    heights = fit * np.ptp(steps[best], axis=1)
    shows_step = (fit**2 > _LEAST_FIT * (profiles**2).sum(axis=1)) & (heights > _LEAST_STEP_HU)
    widths = np.sort(_SIGMAS_MM[best[shows_step] // len(_CENTRES_MM)]) * _WIDTH_PER_SIGMA
    if len(widths) < _FEWEST_PROFILES:
        return np.nan
    quarter = len(widths) // 4
    return float(widths[quarter:-quarter].mean())


def _profiles(patch: Patch, distances: Floats, half_width_mm: float) -> Floats:
    """The CT's values across the outline, in its slices, averaged along the edge. NaN past the CT."""
    faces = [open_faces(patch.tumour, axis) for axis in (1, 2)]
    inside, outside = np.concatenate(faces, axis=1)
    normals = patch.normals(inside)
    tilt = np.abs(normals[:, 0])
    if not len(tilt):
        return np.empty((0, len(distances)))
    chosen = at_most(_PROFILES, np.flatnonzero(tilt <= max(_STEEPEST, np.percentile(tilt, 20))))

    across = normals[chosen] * [0, 1, 1]
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-12)
    along = np.cross(across, [1, 0, 0])
    spacing = patch.region.grid.spacing[::-1]
    centres = patch.region_indices((inside[chosen] + outside[chosen]) / 2)
    centres[:, 0] = np.floor(centres[:, 0])
    lines = centres[:, None] + distances[:, None] * (across / spacing)[:, None]

    slices_aside = int(half_width_mm / 2 / spacing[0] + 1e-3)
    samples = []
    for slices in sorted({-slices_aside, 0, slices_aside}):
        for aside in np.linspace(-half_width_mm, half_width_mm, 5):
            points = lines + (aside * along / spacing)[:, None] + [slices, 0, 0]
            samples.append(ndimage.map_coordinates(patch.region.image, points.T, float, order=1, cval=np.nan))
    return np.mean(samples, axis=0).T
