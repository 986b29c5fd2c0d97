"""Arithmetic on boxes of voxels. A box may reach beyond its image until it is cut to it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcmo.imaging import Box

Voxels = NDArray[Any]


def box_between(start: Iterable[float], stop: Iterable[float]) -> Box:
    return tuple(slice(int(first), int(end)) for first, end in zip(start, stop, strict=True))


def starts(box: Box) -> list[int]:
    return [part.start for part in box]


def stops(box: Box) -> list[int]:
    return [part.stop for part in box]


def padded(box: Box, voxels: ArrayLike) -> Box:
    return box_between(np.subtract(starts(box), voxels), np.add(stops(box), voxels))


def overlap(box: Box, other: Box) -> Box:
    return box_between(map(max, starts(box), starts(other)), map(min, stops(box), stops(other)))


def covers(outer: Box, box: Box) -> bool:
    return overlap(outer, box) == box


def within(outer: Box, box: Box) -> Box:
    """Where a box lies in the array of another."""
    return box_between(np.subtract(starts(box), starts(outer)), np.subtract(stops(box), starts(outer)))


def placed(outer: Box, part: Box) -> Box:
    """The inverse of `within`."""
    return box_between(np.add(starts(part), starts(outer)), np.add(stops(part), starts(outer)))
