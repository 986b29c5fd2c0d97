"""The voxels of a NIfTI file. SimpleITK supplies only its geometry.

SimpleITK's reader turns NaN, and the missing part of a truncated file, into zeros, which are valid
Hounsfield units. Reading the stream here also checks its checksum, and holds one slab at a time.
"""

import math
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mcmo.base import InputError
from mcmo.imaging.grid import check_square
from mcmo.imaging.refusals import refusing_damage
from mcmo.imaging.volume import Slab

_HEADER_BYTES = 348
_SLAB_BYTES = 2**20
_TYPES = {
    2: "u1",
    4: "i2",
    8: "i4",
    16: "f4",
    64: "f8",
    256: "i1",
    512: "u2",
    768: "u4",
    1024: "i8",
    1280: "u8",
}


def check_header(fields: dict[str, str], layers: int) -> None:
    if layers > 1:
        raise InputError(f"It has {layers} values in each voxel, as a colour image does. Give the original.")
    if int(fields["sform_code"]) > 0:  # SimpleITK would drop a shear, and use the qform
        steps = np.array([fields[f"srow_{axis}"].split()[:3] for axis in "xyz"], dtype=float)
        if steps.any():
            check_square(steps / np.linalg.norm(steps, axis=0))


def read_slabs(path: Path, shape: tuple[int, ...], _wanted: slice) -> Iterator[Slab]:
    """Every slice, since only the end of the file shows that it is whole."""
    from zlib_ng import gzip_ng  # twice as fast as gzip; Slicer predicts from its scene without it

    with refusing_damage("a NIfTI image"), path.open("rb") as raw:
        file = gzip_ng.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        header = file.read(_HEADER_BYTES)
        order = "<" if struct.unpack_from("<i", header) == (_HEADER_BYTES,) else ">"
        stored = np.dtype(order + _TYPES[struct.unpack_from(order + "h", header, 70)[0]])
        offset, slope, intercept = struct.unpack_from(order + "3f", header, 108)
        scaled = math.isfinite(slope) and slope != 0 and (slope, intercept) != (1, 0)
        file.seek(max(int(offset), _HEADER_BYTES + 4))
        slice_bytes = shape[1] * shape[2] * stored.itemsize
        step = max(1, _SLAB_BYTES // slice_bytes)
        for first in range(0, shape[0], step):
            depth = min(step, shape[0] - first)
            slab = np.frombuffer(file.read(depth * slice_bytes), stored).reshape(depth, *shape[1:])
            slab = slab.astype(stored.newbyteorder("="), copy=False)
            if scaled:
                with np.errstate(all="ignore"):  # what overflows is refused later, as not HU
                    slab = slab * np.float64(slope) + np.nan_to_num(intercept)
            yield first, slab
        file.read(_SLAB_BYTES)  # reaches the checksum
