"""The kidney's outline, as it would run without the tumour.

The convex hull of the kidney closes the tumour's bed with a flat lid. A kidney is curved, most of all at its
poles, so an ellipsoid that is fitted to the surface around the bed gives the lid its dome.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from mcmo.base import Bools, Floats
from mcmo.features.families.renal.morphology import at_most, grown, open_faces, row_ends, shrunk
from mcmo.features.families.renal.patch import Patch

_SAMPLES = 3000
_FEWEST_POINTS = 30
_ON_HULL_MM = 2.0  # deeper surfaces are those of the sinus and of the tumour's bed
_CLAW_SHARE = (
    0.35  # of the tumour's radius: how thick the kidney is that it has lifted and wrapped around itself
)
_CLAW_MM = (3.0, 12.0)
_FADE_MM = 10.0
_MOST_ELONGATED = 2.6
_MEAN_RADIUS_MM = (36, 45)  # of a large kidney, and of an ellipsoid that follows the tumour instead
_DOME_MM = (25, 5)  # how far above the hull each of those is believed


@dataclass(frozen=True, eq=False)
class _Ellipsoid:
    centre: Floats
    axes: Floats
    """Unit vectors, as columns."""
    radii: Floats

    def holds(self, points: Floats) -> Bools:
        scaled = (points - self.centre) @ (self.axes / self.radii)
        return np.einsum("ij,ij->i", scaled, scaled) <= 1


def within_outline(kidney: Bools, patch: Patch, distances_from_tumour: Callable[[Floats], Floats]) -> Bools:
    """Which voxels of the tumour, and just beside it, lie within the outline. Points are in mm."""
    faces = [open_faces(kidney, axis) for axis in (1, 2)]  # a thick slice does not say where its faces are
    inside, outside = np.concatenate(faces, axis=1)
    radius = np.cbrt(np.count_nonzero(patch.tumour) * patch.voxel_mm3 * 3 / (4 * np.pi))
    claw_mm = np.clip(_CLAW_SHARE * radius, *_CLAW_MM)
    body = grown(shrunk(kidney, patch.spacing, claw_mm / 2), patch.spacing, claw_mm / 2)
    planes = _hull(body if body.any() else kidney, patch.spacing)
    asked = patch.grown(patch.tumour, 1.0)  # as far as a nudged outline reaches
    within = _within_planes(planes, asked, patch.spacing)

    sample = at_most(_SAMPLES, np.arange(len(inside)))
    surface = (inside[sample] + outside[sample]) / 2 * patch.spacing
    distances = distances_from_tumour(surface)
    heights = _highest(np.column_stack([inside[sample] * patch.spacing, np.ones(len(sample))]), planes.T)
    is_free = (heights > -_ON_HULL_MM) & (distances > claw_mm) & np.isfinite(distances)
    ellipsoid = _fitted_ellipsoid(surface[is_free], np.exp(-distances[is_free] / _FADE_MM))
    if ellipsoid is None:
        return within

    dome_mm = np.interp(np.cbrt(ellipsoid.radii.prod()), _MEAN_RADIUS_MM, _DOME_MM)
    under_dome = _within_planes(planes - [0, 0, 0, dome_mm], asked, patch.spacing) & ~within
    within[under_dome] = ellipsoid.holds(np.argwhere(under_dome) * patch.spacing)
    return within


def _hull(mask: Bools, spacing: Floats) -> Floats:
    """The planes around a mask, each as its outward normal and its offset."""
    ends = np.concatenate(row_ends(mask))
    around_one = ends[0] + 0.01 * np.eye(3)  # so that even a single slice has a volume
    hull = ConvexHull(np.concatenate([ends, around_one]) * spacing)
    return np.unique(hull.equations.round(9), axis=0)


def _within_planes(planes: Floats, mask: Bools, spacing: Floats) -> Bools:
    """The mask's voxels behind every plane. A convex body cuts one stretch out of each row."""
    z, y = np.nonzero(mask.any(axis=2))
    rows = np.column_stack([z, y, np.ones(len(z))])
    normal_z, normal_y, normal_x, offset = planes.T * np.append(spacing, 1)[:, None]
    normal_x = np.where(normal_x == 0, 1e-12, normal_x)
    to_crossing = np.array([normal_z, normal_y, offset]) / -normal_x
    first = _highest(rows, to_crossing[:, normal_x < 0])[:, None]
    last = -_highest(rows, -to_crossing[:, normal_x > 0])[:, None]
    x = np.arange(mask.shape[2])
    within = np.zeros_like(mask)
    within[z, y] = (x >= first) & (x <= last)
    return within & mask


def _highest(rows: Floats, columns: Floats) -> Floats:
    """The maximum of each row of their product, which would be too large to hold at once."""
    blocks = np.array_split(rows, len(rows) // 128 + 1)
    return np.concatenate([(block @ columns).max(axis=1) for block in blocks])


def _fitted_ellipsoid(points: Floats, weights: Floats) -> _Ellipsoid | None:
    """By weighted least squares, no more elongated than a kidney is. None if the points give none."""
    if len(points) < _FEWEST_POINTS:
        return None
    middle = points.mean(axis=0)
    points = points - middle
    linear = np.column_stack([points, np.ones(len(points))])

    def solve(terms: Floats, target: Floats) -> Floats:
        root = np.sqrt(weights)
        return np.asarray(np.linalg.lstsq(terms * root[:, None], target * root)[0], float)

    # Any quadric, scaled to a trace of 1, which favours no direction.
    z, y, x = points.T
    quadratic = np.column_stack([z * z - x * x, y * y - x * x, 2 * z * y, 2 * z * x, 2 * y * x])
    zz, yy, zy, zx, yx = solve(np.hstack([quadratic, linear]), -x * x)[:5]
    curvatures, axes = np.linalg.eigh([[zz, zy, zx], [zy, yy, yx], [zx, yx, 1 - zz - yy]])

    # Then its place and size again, for the nearest shape that a kidney can have.
    curvatures = np.maximum(curvatures, curvatures.max() / _MOST_ELONGATED**2)
    *slope, constant = solve(linear, -((points @ axes) ** 2) @ curvatures)
    centre = -(slope @ axes) / (2 * curvatures)
    level = curvatures @ centre**2 - constant
    if level <= 0:
        return None
    return _Ellipsoid(middle + axes @ centre, axes, np.sqrt(level / curvatures))
