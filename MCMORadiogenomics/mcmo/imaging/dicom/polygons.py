"""From the contours on one slice to its voxels. Points are in voxels: x, then y."""

from collections.abc import Sequence

import numpy as np

from mcmo.base import Bools, Floats, Ints

_ON_A_CENTRE = 0.15
_LEAST_INSIDE = 0.98  # a hole may touch the contour around it
_MOST_CORNERS = 8  # of a plain figure, unlike a staircase
_MAX_CROSSINGS = 10**7


def through_centres(polygons: Sequence[Floats]) -> bool:
    """Whether the contours step from voxel to voxel, as rt-utils and OpenCV trace a mask's outermost ones."""
    if any(np.abs(polygon - np.rint(polygon)).max() > _ON_A_CENTRE for polygon in polygons):
        return False
    edges = [_edges(np.rint(polygon[:, :2])) for polygon in polygons]
    across, down = np.abs(np.concatenate(edges)).T
    diagonal = (across > 0) & (down > 0)
    if diagonal.any():
        return bool((across == down)[diagonal].all())
    # A staircase follows the voxels' sides, even where its writer put those on the centres.
    return all(np.count_nonzero(np.diff(edge[:, 0] == 0)) <= _MOST_CORNERS for edge in edges)


def fill(polygons: Sequence[Floats], shape: tuple[int, ...], *, traced: bool, exclusive: bool) -> Bools:
    """The voxels whose centres are enclosed, and also those on the contours if they were `traced`.

    A contour inside another is a hole. Those that partly overlap add up, or cancel if they are `exclusive`.
    """
    if traced:
        polygons = [np.rint(polygon) for polygon in polygons]
    insides = [_enclosed(polygon, shape) for polygon in polygons]
    plane = np.zeros(shape, bool)
    if exclusive:
        for inside in insides:
            plane.flat[inside] ^= True
    else:
        if not traced:  # there, a ring one voxel wide has the same contour on both sides
            insides = list({inside.tobytes(): inside for inside in insides}.values())
        for solid in _less_their_holes(insides, plane.size):
            plane.flat[solid] = True
    if traced:
        for polygon in polygons:
            columns, rows = _voxels_along(polygon).T
            plane[rows, columns] = True
    return plane


def _edges(polygon: Floats) -> Floats:
    return np.roll(polygon, -1, axis=0) - polygon


def _less_their_holes(insides: list[Ints], size: int) -> list[Ints]:
    """What is solid within each outermost contour. Voxels are numbered along the rows."""
    outermost: list[tuple[Ints, Ints]] = []
    for inside in sorted(filter(len, insides), key=len):
        enclosed = np.zeros(size, bool)
        enclosed[inside] = True
        solid, beside = enclosed.copy(), []
        for other, other_solid in outermost:
            if np.count_nonzero(enclosed[other]) >= _LEAST_INSIDE * len(other):
                solid[other_solid] = False
            else:
                beside.append((other, other_solid))
        outermost = [*beside, (inside, np.flatnonzero(solid))]
    return [solid for _, solid in outermost]


def _enclosed(polygon: Floats, shape: tuple[int, ...]) -> Ints:
    """Along each row of voxel centres, flip the first voxel past each edge. Inside follows an odd number."""
    (x0, y0), (x1, y1) = polygon.T, np.roll(polygon, -1, axis=0).T
    first = np.ceil(np.minimum(y0, y1)).astype(int)
    edge, along = _steps(np.ceil(np.maximum(y0, y1)).astype(int) - first)
    rows = first[edge] + along
    columns = x0[edge] + (rows - y0[edge]) / (y1 - y0)[edge] * (x1 - x0)[edge]
    flips = np.zeros(shape, bool)
    np.logical_xor.at(flips, (rows, np.ceil(columns.round(6)).astype(int)), True)
    return np.flatnonzero(np.logical_xor.accumulate(flips, axis=1))


def _voxels_along(polygon: Floats) -> Ints:
    edges = _edges(polygon).astype(int)
    edge, along = _steps(np.maximum(np.abs(edges).max(axis=1), 1))
    return polygon.astype(int)[edge] + np.sign(edges)[edge] * along[:, None]


def _steps(counts: Ints) -> tuple[Ints, Ints]:
    """For so many steps along each edge: every step's edge, and how far along that it is."""
    if counts.sum() > _MAX_CROSSINGS:
        raise ValueError("a scribble, not an outline")
    edge = np.repeat(np.arange(len(counts)), counts)
    return edge, np.arange(len(edge)) - (counts.cumsum() - counts)[edge]
