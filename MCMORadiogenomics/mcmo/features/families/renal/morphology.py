"""Growing and shrinking masks by millimetres. Spacings are in the arrays' order."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcmo.base import Bools, Floats, Ints

_SLACK = 1 + 1e-4  # a header's rounding must not decide whether a voxel is within reach


def grown(mask: Bools, spacing: Floats, radius_mm: ArrayLike) -> Bools:
    """The mask and all within a radius of it, which may differ by axis.

    A ball is a bundle of rows, so the mask is widened along x, and shifted copies are joined. On packed bits,
    that is far quicker than scipy's dilation by a ball.
    """
    reach_z, reach_y, reach_x = np.divide(radius_mm, spacing) * _SLACK
    pad_z, pad_y, pad_bytes = int(reach_z), int(reach_y), int(reach_x) // 8 + 1
    z, y = np.ogrid[-pad_z : pad_z + 1, -pad_y : pad_y + 1]
    left_for_x = 1 - (z / reach_z) ** 2 - (y / reach_y) ** 2
    half_rows = np.where(left_for_x < 0, -1, np.floor(reach_x * np.sqrt(np.abs(left_for_x))))

    padded = np.pad(np.packbits(mask, axis=2), [(pad_z + 1,) * 2, (pad_y,) * 2, (pad_bytes,) * 2])
    _, height, row_bytes = padded.shape
    offsets = (z * height + y) * row_bytes
    farthest = offsets.max()
    widened, joined = padded.ravel(), np.zeros(padded.size, np.uint8)
    for half_row in range(int(reach_x) + 1):
        if half_row:
            widened = _widened(widened)
        for offset in offsets[half_rows == half_row]:
            joined[farthest + offset : padded.size - farthest + offset] |= widened[
                farthest : padded.size - farthest
            ]
    inner = joined.reshape(padded.shape)[pad_z + 1 : -pad_z - 1, pad_y : height - pad_y, pad_bytes:]
    return np.unpackbits(inner, axis=2, count=mask.shape[2]).view(bool)


def _widened(bits: NDArray[Any]) -> NDArray[Any]:
    """Each bit with its two neighbours, across the borders of bytes."""
    widened = bits | (bits >> 1) | (bits << 1)
    widened[1:] |= bits[:-1] << 7
    widened[:-1] |= bits[1:] >> 7
    return widened


def shrunk(mask: Bools, spacing: Floats, radius_mm: ArrayLike) -> Bools:
    """The mask without all that is within a radius of its surface. The array's border is no surface."""
    return ~grown(~mask, spacing, radius_mm)


def open_faces(mask: Bools, axis: int) -> tuple[Ints, Ints]:
    """For each face of the mask across one axis, the indices of the voxel inside and of the one outside."""
    changes = np.diff(mask, axis=axis)
    before = np.column_stack(np.unravel_index(np.flatnonzero(changes), changes.shape))
    after = before + np.eye(3, dtype=int)[axis]
    leaving = mask[tuple(before.T)][:, None]
    return np.where(leaving, before, after), np.where(leaving, after, before)


def row_ends(mask: Bools) -> tuple[Ints, Ints]:
    """The indices of the first and of the last voxel in each row along x that has any."""
    z, y = np.nonzero(mask.any(axis=2))
    rows = mask[z, y]
    first, last = rows.argmax(axis=1), mask.shape[2] - 1 - rows[:, ::-1].argmax(axis=1)
    return np.column_stack([z, y, first]), np.column_stack([z, y, last])


def at_most(count: int, rows: Ints) -> Ints:
    """An even sample of the rows. Its steps are irregular, so that it cannot follow the lattice."""
    if len(rows) <= count:
        return rows
    golden_steps = np.arange(count) * (np.sqrt(5) - 1) / 2 % 1
    return rows[((np.arange(count) + golden_steps) * len(rows) / count).astype(int)]
