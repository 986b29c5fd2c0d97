"""The volume and six sizes of a mask, before any resampling."""

import numpy as np

from mcmo.base import Bools, Floats
from mcmo.imaging import Grid

_TIE = 1e-6  # relative; above the noise of a spacing stored in single precision
_BLOCK = 128


def size_features(mask: Bools, grid: Grid) -> dict[str, float]:
    """Of a mask within its bounding box."""
    surface, corners = _surface_points(mask, grid.spacing[::-1])
    in_patient = grid.direction[:, ::-1] @ surface
    size_x, size_y, size_z = np.ptp(in_patient, axis=1) + np.abs(grid.steps).sum(axis=1)
    diameter = _diameter(corners.T)
    size_p3, size_p2 = sorted(_extents_across(surface, diameter))
    return {
        "geometry_volume": np.count_nonzero(mask) * grid.voxel_mm3,
        "geometry_size_x": size_x,
        "geometry_size_y": size_y,
        "geometry_size_z": size_z,
        "geometry_size_p1": float(np.linalg.norm(diameter)),
        "geometry_size_p2": size_p2,
        "geometry_size_p3": size_p3,
    }


def principal_variances(mask: Bools, spacing: Floats) -> Floats:
    """Of the voxels' centres, smallest first. The mask's three shadows hold all the sums that are needed."""
    covariance = np.empty((3, 3))
    for axis, pair in enumerate(([1, 2], [0, 2], [0, 1])):
        shadow = mask.sum(axis=axis)
        centres = np.indices(shadow.shape).reshape(2, -1) * spacing[pair, None]
        covariance[np.ix_(pair, pair)] = np.cov(centres, fweights=shadow.ravel(), bias=True)
    return np.linalg.eigvalsh(covariance).clip(0)


def longest_distance(points: Floats) -> float:
    """Between any two of these rows, which are sorted by their first coordinate."""
    return float(np.sqrt(_squares(_longest_chords(points)).max()))


def _surface_points(mask: Bools, spacing: Floats) -> tuple[Floats, Floats]:
    """Centres, as columns, of the voxels with an open face, and of those with one along every axis.

    A voxel between two others is no end of the diameter, so only the second kind can be.
    """
    padded = np.pad(np.ascontiguousarray(mask), 1)
    flat = padded.ravel()
    reach = padded.strides[0]
    end = flat.size - reach
    z, y, x = (flat[reach - step : end - step] & flat[reach + step : end + step] for step in padded.strides)
    (at,) = (flat[reach:end] > (z & y & x)).nonzero()
    points = np.array(np.unravel_index(at + reach, padded.shape)) * spacing[:, None]
    return points, points[:, ~(z[at] | y[at] | x[at])]


def _diameter(points: Floats) -> Floats:
    """The vector between the two points that are farthest apart; among ties, the first pair."""
    vectors = _longest_chords(points)
    lengths = np.sqrt(_squares(vectors))
    return vectors[np.argmax(lengths >= lengths.max() * (1 - _TIE))]


def _longest_chords(points: Floats) -> Floats:
    """Vectors between pairs of points, in the points' order, among which are the longest and its ties."""
    start = points[0]
    for _ in range(3):  # a long chord, which the diameter must match or beat
        start, end = points[_squares(points - start).argmax()], start
    chord = np.linalg.norm(start - end) * (1 - 2 * _TIE)
    points = points - (points.min(axis=0) + points.max(axis=0)) / 2
    radii = np.sqrt(_squares(points))
    points = points[radii + radii.max() >= chord]
    # By the parallelogram law, the other end lies within this distance of a point's mirror image.
    slack = np.sqrt(4 * radii.max() ** 2 - chord**2)
    heights, squares = points[:, 0], _squares(points)
    pairs = []
    for first in range(0, len(points), _BLOCK):
        block = slice(first, first + _BLOCK)
        low = max(first, int(np.searchsorted(heights, -heights[block][-1] - slack)))
        others = slice(low, int(np.searchsorted(heights, -heights[first] + slack, side="right")))
        lengths = points[block] @ (-2 * points[others].T)
        lengths += squares[block, None]
        lengths += squares[others]
        if lengths.size and (longest := lengths.max()) >= chord**2:
            chord = np.sqrt(longest) * (1 - 2 * _TIE)
            rows, columns = np.divmod(np.flatnonzero(lengths >= chord**2), lengths.shape[1])
            pairs.append(np.column_stack([first + rows, low + columns]))
    ends = points[np.concatenate(pairs)]
    return ends[:, 1] - ends[:, 0]


def _extents_across(points: Floats, diameter: Floats) -> Floats:
    """Extents along the two principal axes of the points, seen along the diameter."""
    plane = np.linalg.svd(diameter[None])[2][1:]
    flat = plane @ points
    _, axes = np.linalg.eigh(np.cov(flat))
    return np.ptp(axes.T @ flat, axis=1)


def _squares(vectors: Floats) -> Floats:
    return np.einsum("ij,ij->i", vectors, vectors)
