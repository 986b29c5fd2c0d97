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
# A tumour lifts the kidney beside it into claws. Their thickness, as a share of its radius and in bounds:
_CLAW_SHARE = 0.35
_CLAW_MM = (3.0, 12.0)
_FADE_MM = 10.0  # the surface counts less in the fit, the farther it is from the tumour
_MOST_ELONGATED = 2.6
_MEAN_RADIUS_MM = (36, 45)  # of a large kidney, and of an ellipsoid that follows the tumour instead
_DOME_MM = (25, 5)  # how far above the hull each of those is believed


@dataclass(frozen=True, eq=False)
class _Quadric:
    """The points p with p·Ap + b·p + c <= 0."""

    matrix: Floats
    slope: Floats
    constant: float

    def holds(self, points: Floats) -> Bools:
        return np.einsum("ij,ij->i", points @ self.matrix + self.slope, points) + self.constant <= 0

    def mean_radius(self) -> float:
        """Of an ellipsoid."""
        level = self.slope @ np.linalg.solve(self.matrix, self.slope) / 4 - self.constant
        return float(np.sqrt(max(level, 0) / np.cbrt(np.linalg.det(self.matrix))))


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
    if np.count_nonzero(is_free) < _FEWEST_POINTS:
        return within

    # The free fit keeps a flat side flat, and the ellipsoid closes a surface that flares towards the tumour.
    middle = surface[is_free].mean(axis=0)
    free, ellipsoid = _fitted(surface[is_free] - middle, np.exp(-distances[is_free] / _FADE_MM))
    dome_mm = np.interp(ellipsoid.mean_radius(), _MEAN_RADIUS_MM, _DOME_MM)
    under_dome = _within_planes(planes - [0, 0, 0, dome_mm], asked, patch.spacing) & ~within
    points = np.argwhere(under_dome) * patch.spacing - middle
    within[under_dome] = free.holds(points) & ellipsoid.holds(points)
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
    rows = np.column_stack([z, y, np.ones(len(z))]).astype(float)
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


def _fitted(points: Floats, weights: Floats) -> tuple[_Quadric, _Quadric]:
    """By weighted least squares: the best quadric, and an ellipsoid no more elongated than a kidney."""
    linear = np.column_stack([points, np.ones(len(points))])

    def solve(terms: Floats, target: Floats) -> Floats:
        root = np.sqrt(weights)
        return np.asarray(np.linalg.lstsq(terms * root[:, None], target * root)[0], float)

    def placed(matrix: Floats) -> _Quadric:
        solution = solve(linear, -np.einsum("ij,ij->i", points @ matrix, points))
        return _Quadric(matrix, solution[:3], solution[3])

    # The matrix is scaled to a trace of 1, which favours no direction.
    z, y, x = points.T
    quadratic = np.column_stack([z * z - x * x, y * y - x * x, 2 * z * y, 2 * z * x, 2 * y * x])
    zz, yy, zy, zx, yx = solve(np.hstack([quadratic, linear]), -x * x)[:5]
    matrix = np.array([[zz, zy, zx], [zy, yy, yx], [zx, yx, 1 - zz - yy]])

    curvatures, axes = np.linalg.eigh(matrix)
    curvatures = np.maximum(curvatures, curvatures.max() / _MOST_ELONGATED**2)
    return placed(matrix), placed(axes * curvatures @ axes.T)
