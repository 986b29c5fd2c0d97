"""NIfTI-1 and NIfTI-2 files.

SimpleITK's reader turns NaN, and the missing part of a truncated file, into zeros, which are valid
Hounsfield units, and hides a header that contradicts itself. nibabel is slow to import, and Slicer lacks it.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np

from mcmo.base import Floats, InputError
from mcmo.imaging.grid import RAS_TO_LPS, Grid, check_square
from mcmo.imaging.refusals import refusing_damage
from mcmo.imaging.volume import Geometry, Slab, Volume

_KIND = "a NIfTI image"
_SLAB_BYTES = 2**20
_GZIP = b"\x1f\x8b"
_FIELDS = {  # each field's type and offset in NIfTI-1, then in NIfTI-2
    "sizeof_hdr": [("i4", 0), ("i4", 0)],
    "magic": [("S3", 344), ("S3", 4)],
    "datatype": [("i2", 70), ("i2", 12)],
    "dim": [("8i2", 40), ("8i8", 16)],
    "pixdim": [("8f4", 76), ("8f8", 104)],
    "vox_offset": [("f4", 108), ("i8", 168)],
    "scl": [("2f4", 112), ("2f8", 176)],
    "xyzt_units": [("u1", 123), ("i4", 500)],
    "qform_code": [("i2", 252), ("i4", 344)],
    "sform_code": [("i2", 254), ("i4", 348)],
    "quatern": [("3f4", 256), ("3f8", 352)],
    "qoffset": [("3f4", 268), ("3f8", 376)],
    "srow": [("12f4", 280), ("12f8", 400)],
}
_BYTE_ORDERS: tuple[Literal["<", ">"], ...] = ("<", ">")
_HEADER_BYTES = (348, 540)
_SINGLE_FILE, _PAIR = (b"n+1", b"n+2"), (b"ni1", b"ni2")
_TYPES = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8"} | {
    256: "i1",
    512: "u2",
    768: "u4",
    1024: "i8",
    1280: "u8",
}
_OTHER_TYPES = {1: "single bits", 128: "colours", 2304: "colours", 1536: "128-bit numbers"}
_OTHER_TYPES |= dict.fromkeys((32, 1792, 2048), "complex numbers")
_MILLIMETRES = {1: 1000.0, 3: 0.001}  # in a metre and a micron
_SAME_SIZE = 1e-3

_Header = Any
"""A numpy record of `_FIELDS`."""


def is_nifti(path: Path) -> bool:
    """By content, whatever the file is called."""
    with suppress(InputError):
        _read_header(path)
        return True
    return False


def volume_of_nifti(path: Path) -> Volume:
    header = _read_header(path)
    if header["datatype"] in _OTHER_TYPES:
        raise InputError(f"It holds {_OTHER_TYPES[header['datatype']]}. Save it as integers or floats.")
    if header["magic"] in _PAIR:
        path = path.with_name(path.name.replace(".hdr", ".img"))
    with refusing_damage(_KIND), np.errstate(all="ignore"):
        geometries = _geometries(header, _size(header))
        grid = geometries[0].grid
        stored = np.dtype(_TYPES[header["datatype"]]).newbyteorder(header.dtype["datatype"].byteorder)
    slabs = partial(_read_slabs, path, header, stored, grid.shape)
    return Volume(grid, slabs, geometries=geometries if len(geometries) > 1 else ())


@contextmanager
def _unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Browsers and scripts unpack or pack a file without renaming it."""
    with refusing_damage(_KIND), path.open("rb") as file:
        if not file.peek(2).startswith(_GZIP):
            yield file
            return
        from zlib_ng import gzip_ng  # twice as fast as gzip; Slicer predicts from its scene without it

        unpacked = gzip_ng.GzipFile(fileobj=file)
        twice = unpacked.read(2) == _GZIP
        unpacked.rewind()
        yield gzip_ng.GzipFile(fileobj=unpacked, mode="rb") if twice else unpacked  # type: ignore[misc]


def _read_header(path: Path) -> _Header:
    with _unpacked(path) as file:
        start = file.read(max(_HEADER_BYTES))
        for order in _BYTE_ORDERS:
            size = np.frombuffer(start, f"{order}i4", count=1)[0]
            if size in _HEADER_BYTES:
                formats, offsets = zip(
                    *(both[_HEADER_BYTES.index(size)] for both in _FIELDS.values()), strict=True
                )
                layout = np.dtype({"names": list(_FIELDS), "formats": formats, "offsets": offsets})
                header = np.frombuffer(start, layout.newbyteorder(order), count=1)[0]
                if header["magic"] in _SINGLE_FILE + _PAIR:
                    return header
    raise InputError(
        "It is not NIfTI, whatever its name says. Check that it is the image, and not a link to it."
    )


def _size(header: _Header) -> tuple[int, ...]:
    axes, *size = header["dim"].tolist()
    if not 1 <= axes <= len(size):
        raise ValueError("an absurd number of axes")
    if axes < 3:
        raise InputError("It is a single two-dimensional picture. Give the whole volume.")
    frames, *values = (max(length, 1) for length in [*size[3:axes], 1])
    if frames > 1:
        raise InputError(f"It holds {frames} volumes along a fourth axis. Save the one that you want alone.")
    if math.prod(values) > 1:
        raise InputError(
            f"It has {math.prod(values)} values in each voxel, as a colour image does. Give the original."
        )
    return tuple(size[:3])


def _geometries(header: _Header, size: tuple[int, ...]) -> tuple[Geometry, ...]:
    """Each different way in which the header places its voxels, the likeliest first."""
    millimetres = _MILLIMETRES.get(header["xyzt_units"] & 7, 1.0)
    pixdim = np.abs(header["pixdim"][1:4].astype(float)) * millimetres
    unset = bool((pixdim == 1).all())  # as writers leave it
    stated = []
    sform = RAS_TO_LPS @ header["srow"].reshape(3, 4) * millimetres
    spacing = np.linalg.norm(sform[:, :3], axis=0)
    if header["sform_code"] > 0 and np.isfinite(sform).all() and spacing.all():
        grid = Grid(size, pixdim, sform[:, 3], sform[:, :3] / spacing)
        check_square(grid.direction)
        if np.allclose(spacing, pixdim, rtol=_SAME_SIZE):
            stated.append(Geometry("sform", grid))
        else:
            unscaled = np.allclose(spacing, 1)
            stated.append(
                Geometry("sform", replace(grid, spacing=spacing), blank=unscaled and not grid.origin.any())
            )
            stated.append(Geometry("pixdim", grid, blank=unset, overruled=not unscaled))
    blank = unset and len(stated) > 1
    if header["qform_code"] > 0:
        origin = RAS_TO_LPS @ header["qoffset"] * millimetres
        stated.insert(
            1, Geometry("qform", Grid(size, pixdim, origin, RAS_TO_LPS @ _rotation(header)), blank=blank)
        )
    return _usable(stated or [Geometry("pixdim", Grid(size, pixdim, np.zeros(3), np.eye(3)))])


def _rotation(header: _Header) -> Floats:
    """From the qform's quaternion, whose first part is left out and whose handedness is in pixdim."""
    vector = header["quatern"].astype(float)
    rest = 1 - vector @ vector
    scalar = math.sqrt(rest) if rest > 1e-7 else 0.0
    vector /= math.sqrt(scalar**2 + vector @ vector)
    cross = np.cross(np.eye(3), vector)
    rotation = np.eye(3) + 2 * scalar * cross + 2 * cross @ cross
    return rotation * [1, 1, -1 if header["pixdim"][0] < 0 else 1]


def _usable(stated: list[Geometry]) -> tuple[Geometry, ...]:
    """Without repeats, and without those that no scan has, unless that leaves none."""
    usable: list[Geometry] = []
    for geometry in sorted(stated, key=lambda geometry: geometry.blank):
        with suppress(InputError):
            geometry.grid.check()
            if not any(geometry.grid.coincides(other.grid) for other in usable):
                usable.append(geometry)
    return tuple(usable or stated[:1])


def _read_slabs(
    path: Path, header: _Header, stored: np.dtype[Any], shape: tuple[int, ...], _wanted: slice
) -> Iterator[Slab]:
    """Every slice, since only the end of the file shows that it is whole."""
    slope, intercept = header["scl"].tolist()
    scaled = math.isfinite(slope) and slope != 0 and (slope, intercept) != (1, 0)
    slice_bytes = shape[1] * shape[2] * stored.itemsize
    step = max(1, _SLAB_BYTES // slice_bytes)
    with _unpacked(path) as file:
        earliest = 0 if header["magic"] in _PAIR else int(header["sizeof_hdr"]) + 4
        file.seek(max(int(header["vox_offset"]), earliest))
        for first in range(0, shape[0], step):
            depth = min(step, shape[0] - first)
            slab = np.frombuffer(file.read(depth * slice_bytes), stored).reshape(depth, *shape[1:])
            slab = slab.astype(stored.newbyteorder("="), copy=False)
            if scaled:
                with np.errstate(all="ignore"):  # what overflows is refused later, as not HU
                    slab = slab * np.float64(slope) + np.nan_to_num(intercept)
            yield first, slab
        file.read(_SLAB_BYTES)  # reaches the checksum
