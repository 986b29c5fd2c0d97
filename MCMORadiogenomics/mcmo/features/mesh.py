"""Features of pyradiomics' marching-cubes mesh.

pyradiomics also searches every pair of the mesh's vertices for diameters, which takes nearly all of its
time. A mesh is a sum over cubes of eight voxels, so it is asked here about each of the 256 kinds of cube.
"""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from radiomics import cShape

from mcmo.base import Bools, Floats
from mcmo.features.sizes import longest_distance
from mcmo.imaging import occupied_box

_CUBES = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").reshape(256, 2, 2, 2).astype(bool)


def mesh_features(mask: Bools, spacing: tuple[float, ...]) -> dict[str, float]:
    area, volume = area_and_volume(mask, spacing)
    roundness = (36 * math.pi * volume**2) ** (1 / 3) / area
    return {
        "geometry_surface_area": area,
        "geometry_roundness": roundness,
        "geometry_compactness_1": volume / (math.sqrt(math.pi) * area**1.5),
        "geometry_compactness_2": roundness**3,
        "geometry_spherical_disproportion": 1 / roundness,
        "geometry_surface_to_volume_ratio": area / volume,
    }


def area_and_volume(mask: Bools, spacing: tuple[float, ...]) -> tuple[float, float]:
    # Where voxels meet only diagonally the mesh has gaps, and its volume depends on the origin. So that is
    # put where pyradiomics' extractor puts it: one voxel before the bounding box.
    padded = np.pad(np.ascontiguousarray(mask[occupied_box(mask)]), 1)
    kinds = padded.view(np.uint8).ravel()
    for step, weight in zip(padded.strides[::-1], (2, 4, 16), strict=True):
        kinds = kinds[:-step] + kinds[step:] * np.uint8(weight)
    (at,) = (kinds + np.uint8(1) > 1).nonzero()  # neither empty nor full, as 255 wraps to 0
    kinds = kinds[at].astype(np.intp)
    counts = np.bincount(kinds, minlength=256)
    offsets = [np.bincount(kinds, index, minlength=256) for index in np.unravel_index(at, padded.shape)]
    at_origin, per_step = _unit_volumes()
    volume = counts @ at_origin + np.vdot(offsets, per_step)
    return float(counts @ _areas(spacing)), float(volume) * math.prod(spacing)


def mesh_diameters(mask: Bools, spacing: Floats) -> list[float]:
    """The longest distance between two vertices in any plane across each axis, and then between any two."""
    halves, flanked = _vertices(mask)
    points = halves * (spacing / 2)
    diameters = []
    for axis in range(3):  # a vertex between two others is no end of a diameter
        flanked_in_plane = np.delete(flanked, axis, axis=0)
        ends = ~flanked_in_plane.any(axis=0)
        diameters.append(_longest_in_a_plane(points[ends], halves[ends, axis]))
    return [*diameters, longest_distance(points[~flanked.any(axis=0)])]


def _vertices(mask: Bools) -> tuple[NDArray[np.uint16], Bools]:
    """The middle of each open face, in half voxels, sorted along the first axis.

    Then, for each axis, which of them have another on both sides.
    """
    padded = np.pad(np.ascontiguousarray(mask), 2)  # so that the outermost faces have neighbours too
    flat = padded.ravel()
    faces, flanked = [], []
    for axis, step in enumerate(padded.strides):
        is_open = flat[:-step] != flat[step:]
        at = np.flatnonzero(is_open)
        before = np.column_stack(np.unravel_index(at, padded.shape))
        halves = 2 * before.astype(np.uint16)  # which sort in linear time
        halves[:, axis] += 1
        faces.append(halves)
        flanked.append([is_open[at - aside] & is_open[at + aside] for aside in padded.strides])
    vertices = np.concatenate(faces)
    order = vertices[:, 0].argsort(kind="stable")
    return vertices[order], np.hstack(flanked)[:, order]


def _longest_in_a_plane(points: Floats, plane_of: NDArray[np.uint16]) -> float:
    order = plane_of.argsort(kind="stable")
    points = points[order]
    _, firsts, counts = np.unique(plane_of[order], return_index=True, return_counts=True)
    middles = (np.minimum.reduceat(points, firsts) + np.maximum.reduceat(points, firsts)) / 2
    offsets = points - middles.repeat(counts, axis=0)
    bounds = 2 * np.sqrt(np.maximum.reduceat(np.einsum("ij,ij->i", offsets, offsets), firsts))
    longest = 0.0
    for plane in bounds.argsort()[::-1]:
        if bounds[plane] <= longest:  # no chord is longer than a circle around its plane's points is wide
            break
        longest = max(longest, longest_distance(points[firsts[plane] :][: counts[plane]]))
    return longest


@lru_cache(maxsize=16)
def _areas(spacing: tuple[float, ...]) -> Floats:
    steps = np.array(spacing)
    return np.array([cShape.calculate_coefficients(cube, steps)[0] for cube in _CUBES])


@cache
def _unit_volumes() -> tuple[Floats, Floats]:
    """The signed volume under each cube's triangles at the origin, and its growth per step on each axis."""

    def volumes(blocks: Bools) -> Floats:
        steps = np.ones(3)
        return np.array([cShape.calculate_coefficients(b, steps)[1] for b in np.ascontiguousarray(blocks)])

    at_origin = volumes(_CUBES)
    # Repeating its first face moves a cube one step on, behind a prism whose own volume is then taken off.
    moved = [volumes(_CUBES.take([0, 0, 1], axis)) - volumes(_CUBES.take([0, 0], axis)) for axis in (1, 2, 3)]
    return at_origin, np.array(moved) - at_origin
