"""Where voxels lie in the patient.

As in SimpleITK, a grid lists its axes as x, y, z in LPS millimetres, and arrays are indexed z, y, x.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations, product
from typing import Any, Self

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

from mcmo.base import Floats, InputError
from mcmo.imaging.limits import MAX_SIDE, MAX_VOXELS, SPACING_RANGE_MM

Box = tuple[slice, ...]
"""Part of an array, in the array's order of axes."""

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0])

SAME_PLACE = 0.05
"""Of a voxel. Headers round their numbers."""

_MAX_SHEAR = 0.0176  # one degree, which changes no length by 1%
_FARTHEST_ORIGIN_MM = 1e6


@dataclass(frozen=True, eq=False)
class Grid:
    size: tuple[int, ...]
    spacing: Floats
    origin: Floats
    direction: Floats
    """Each column is the unit vector of an axis."""

    @classmethod
    def of(cls, image: sitk.Image | sitk.ImageFileReader) -> Self:
        """The first three axes of an image or of a file's header."""
        direction = np.reshape(image.GetDirection(), (image.GetDimension(), -1))
        spacing, origin = np.array(image.GetSpacing()), np.array(image.GetOrigin())
        return cls(image.GetSize()[:3], spacing[:3], origin[:3], direction[:3, :3])

    @property
    def shape(self) -> tuple[int, ...]:
        return self.size[::-1]

    @cached_property
    def steps(self) -> Floats:
        """Each column leads from a voxel to its neighbour."""
        return self.direction * self.spacing

    @property
    def voxel_mm3(self) -> float:
        return float(self.spacing.prod())

    def points(self, indices: ArrayLike) -> Floats:
        return np.asarray(indices) @ self.steps.T + self.origin

    def indices(self, points: ArrayLike) -> Floats:
        return (np.asarray(points) - self.origin) @ self._inverse.T

    def corners(self) -> Floats:
        """The eight outer corners, in the patient."""
        return self.points(list(product(*((-0.5, size - 0.5) for size in self.size))))

    def window(self, start: ArrayLike, size: ArrayLike) -> Self:
        """Another extent of the same lattice, which may reach beyond this one."""
        return replace(self, size=tuple(map(int, np.asarray(size))), origin=self.points(start))

    def nearest_window(self, other: "Grid") -> Self:
        """The extent of this lattice that starts nearest to another grid, and has its size."""
        return self.window(np.rint(self.indices(other.origin)), other.size)

    def crop(self, box: Box) -> Self:
        return self.window([part.start for part in box[::-1]], [part.stop - part.start for part in box[::-1]])

    def box_of(self, window: "Grid") -> Box:
        """Where another extent of this lattice lies, whichever way its axes run."""
        corners = np.rint(self.indices(window.corners()) + 0.5).astype(int)
        return tuple(map(slice, corners.min(axis=0).tolist(), corners.max(axis=0).tolist()))[::-1]

    def coincides(self, other: "Grid", within: float = SAME_PLACE) -> bool:
        """Whether each voxel of the other grid lies on the one with the same index here."""
        return bool(np.abs(self.indices(other.corners()) - self.indices(self.corners())).max() < within)

    def moved(self, source: "Grid", target: "Grid") -> "Grid":
        """This grid, taken along as each voxel of `source` goes to that of `target` with the same index."""
        if source is target:
            return self
        steps = target.steps @ source._inverse @ self.steps
        spacing = np.linalg.norm(steps, axis=0)
        return Grid(self.size, spacing, target.points(source.indices(self.origin)), steps / spacing)

    def overlap(self, window: "Grid") -> tuple[Box, Box]:
        """The voxels shared with another extent of this lattice: where they are here, and where there."""
        here, there = [], []
        for part, size in zip(self.box_of(window), self.shape, strict=True):
            start = max(part.start, 0)
            stop = max(min(part.stop, size), start)
            here.append(slice(start, stop))
            there.append(slice(start - part.start, stop - part.start))
        return tuple(here), tuple(there)

    def to_lps(self) -> "Grid":
        """The same voxels, on the axes nearest to left, posterior and superior."""
        order, reverse = self._nearest_axes
        if order == [0, 1, 2] and not reverse.any():
            return self
        first = np.zeros(3)
        first[order] = reverse * (np.take(self.size, order) - 1)
        direction = self.direction[:, order] * np.where(reverse, -1, 1)
        return Grid(
            tuple(self.size[axis] for axis in order), self.spacing[order], self.points(first), direction
        )

    def array_to_lps(self, array: NDArray[Any]) -> NDArray[Any]:
        """A view of an array that is stored as this grid is, in the order of `to_lps`."""
        order, reverse = self._nearest_axes
        return np.flip(array.T.transpose(order), tuple(np.flatnonzero(reverse))).T

    def array_from_lps(self, array: NDArray[Any]) -> NDArray[Any]:
        """The reverse of `array_to_lps`."""
        order, reverse = self._nearest_axes
        return np.flip(array.T, tuple(np.flatnonzero(reverse))).transpose(np.argsort(order)).T

    def to_sitk(self, array: NDArray[Any]) -> sitk.Image:
        image = sitk.GetImageFromArray(array.view(np.uint8) if array.dtype == bool else array)
        image.SetSpacing(self.spacing.tolist())
        image.SetOrigin(self.origin.tolist())
        image.SetDirection(self.direction.ravel().tolist())
        return image

    def describe(self) -> str:
        size, spacing = (" x ".join(f"{n:.6g}" for n in numbers) for numbers in (self.size, self.spacing))
        origin = ", ".join(f"{n + 0:.1f}" for n in self.origin)
        axes = ""
        for vector in self.direction.T:
            nearest = np.abs(vector).argmax()
            axes += "LPS"[nearest] if vector[nearest] > 0 else "RAI"[nearest]
        return f"{size} voxels of {spacing} mm, axes {axes}, origin ({origin})"

    def check(self, layers: int = 1) -> None:
        """Refuse a header that no scan has, or one past the limits."""
        finest, coarsest = SPACING_RANGE_MM
        if min(self.size) < 1 or max(self.size) > MAX_SIDE or math.prod(self.size) * layers > MAX_VOXELS:
            raise InputError(
                f"It claims {' x '.join(map(str, self.size))} voxels; the limits are {MAX_SIDE:,} a side and "
                f"{MAX_VOXELS:,} in all. If the header is right, crop the image around the tumour."
            )
        if not ((self.spacing >= finest) & (self.spacing <= coarsest)).all():
            raise InputError(
                f"It claims voxels of {' x '.join(f'{n:g}' for n in self.spacing)} mm, outside {finest:g} to "
                f"{coarsest:g} mm. Export it again, with its spacing in millimetres."
            )
        if not (np.abs(self.origin) < _FARTHEST_ORIGIN_MM).all():
            raise InputError("Its position in the patient is damaged. Export it again.")
        check_square(self.direction)

    @cached_property
    def _inverse(self) -> Floats:
        return np.asarray(np.linalg.inv(self.steps), float)

    @cached_property
    def _nearest_axes(self) -> tuple[list[int], NDArray[np.bool_]]:
        left, posterior, superior = np.abs(self.direction).tolist()
        order = max(permutations(range(3)), key=lambda to: left[to[0]] + posterior[to[1]] + superior[to[2]])
        return list(order), self.direction[range(3), order] < 0


def check_square(direction: Floats) -> None:
    if not (np.abs(direction.T @ direction - np.eye(3)) < _MAX_SHEAR).all():
        raise InputError(
            "Its axes are not at right angles, as after a gantry tilt. Resample it to a regular grid, for "
            "example with Slicer's Crop Volume module."
        )


def occupied_box(array: NDArray[Any]) -> Box | None:
    """The smallest box that holds every voxel but zeros, or None if there is none."""
    bits = array.view(f"u{array.itemsize}")  # unsigned maxima run at the speed of memory
    slices = _span(bits.max(axis=(1, 2)))
    if slices is None:
        return None
    shadow = bits[slices].max(axis=0)
    return slices, _span(shadow.max(axis=1)), _span(shadow.max(axis=0))  # type: ignore[return-value]


def _span(profile: NDArray[Any]) -> slice | None:
    (occupied,) = profile.nonzero()
    return slice(int(occupied[0]), int(occupied[-1]) + 1) if len(occupied) else None
