"""NRRD and MetaImage files, which SimpleITK reads, and its images, as volumes."""

import math
import os
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import SimpleITK as sitk

from mcmo.base import InputError
from mcmo.imaging.grid import Grid
from mcmo.imaging.refusals import muted_stderr, parsing
from mcmo.imaging.volume import Slab, Volume

_KIND = "the kind of image that its name says"
_HEADER_BYTES = 2**18
_LONGEST_NRRD_FIELD = 512
_BEST_COMPRESSION = 1032  # of zlib


def itk_name(path: Path) -> str:
    """SimpleITK aborts the process on a name that is not Unicode, as old archives leave behind."""
    try:
        return str(path).encode().decode()
    except UnicodeError as error:
        raise InputError("Its path has letters in an unknown encoding. Rename it.") from error


def volume_of_image(image: sitk.Image) -> Volume:
    """A volume that looks at an image in memory without copying it."""
    grid, layers = _layout(image, image.GetNumberOfComponentsPerPixel())
    return Volume(grid, lambda _: [_whole(image, grid)], layers, _metadata(image))


def volume_of_itk_file(path: Path, format_name: str) -> Volume:
    """Read a file's header. Its voxels are read when they are asked for."""
    reader = sitk.ImageFileReader()
    reader.SetFileName(itk_name(path))
    reader.SetImageIO(f"{format_name}ImageIO")
    with parsing(_KIND), muted_stderr():
        with path.open("rb") as file:
            _check_text_header(format_name, file.read(_HEADER_BYTES), path.parent)
        reader.ReadImageInformation()
        grid, layers = _layout(reader, reader.GetNumberOfComponents())
        metadata = _metadata(reader)

    def slabs(_: slice) -> Iterator[Slab]:
        with parsing(_KIND), muted_stderr() as printed:
            room = path.stat().st_size * _BEST_COMPRESSION
            if path.suffix.lower() not in (".nhdr", ".mhd") and math.prod(grid.size) * layers > room:
                raise EOFError  # before SimpleITK allocates all that the header claims
            image = reader.Execute()
            printed.seek(0)
            if b"Uncompress failed" in printed.read():  # MetaImage's reader says so, and carries on
                raise EOFError
        yield _whole(image, grid)

    return Volume(grid, slabs, layers, metadata)


def _check_text_header(format_name: str, start: bytes, folder: Path) -> None:
    """Stop the kinds of damage on which ITK's readers overrun a buffer and crash, or blame the file."""
    header = start.partition(b"\n\n")[0]
    detached = re.search(rb"^(?:data ?file:|ElementDataFile *=) *(\S+\.\w+)\r?$", header, re.MULTILINE)
    if detached and not (folder / os.fsdecode(detached[1])).exists():
        raise InputError("The file that holds its voxels is not beside it. Copy both, and rename neither.")
    if re.search(rb"^encoding: *(bz|zstd)", header, re.MULTILINE):
        raise InputError("Its compression cannot be decoded. Save it with gzip, or uncompressed.")
    if format_name == "Meta":
        if {int(count) for count in re.findall(rb"NDims\s*[=:](.*)", start)} not in ({2}, {3}, {4}):
            raise ValueError("a missing or absurd number of axes")
    else:
        lines = takewhile(bool, start.splitlines())
        fields = (line for line in lines if line[:1] != b"#" and b":=" not in line.partition(b": ")[0])
        if any(len(field) > _LONGEST_NRRD_FIELD for field in fields):
            raise ValueError("a line too long to quote in an error message")


def _layout(header: sitk.Image | sitk.ImageFileReader, components: int) -> tuple[Grid, int]:
    if header.GetDimension() < 3:
        raise InputError("It is a single two-dimensional picture. Give the whole volume.")
    if "complex" in sitk.GetPixelIDValueAsString(header.GetPixelID()):
        raise InputError("It holds complex numbers, so it is neither a CT nor a label map.")
    frames = math.prod(header.GetSize()[3:])
    if frames > 1 and not header.HasMetaDataKey("Segment0_ID"):
        raise InputError(f"It holds {frames} volumes along a fourth axis. Save the one that you want alone.")
    return Grid.of(header), frames * components


def _whole(image: sitk.Image, grid: Grid) -> Slab:
    """The view is valid only while the image lives."""
    voxels = sitk.GetArrayViewFromImage(image)
    if math.prod(image.GetSize()[3:]) > 1:  # old .seg.nrrd files keep their layers on the slowest axis
        return 0, voxels.reshape(-1, *grid.shape).transpose(1, 2, 3, 0)
    return 0, voxels.reshape(grid.shape if voxels.size == math.prod(grid.size) else (*grid.shape, -1))


def _metadata(header: sitk.Image | sitk.ImageFileReader) -> dict[str, str]:
    # SimpleITK returns bytes that are not UTF-8 as lone surrogates, which it cannot take back.
    keys = [key for key in header.GetMetaDataKeys() if key.isascii()]
    return {key: header.GetMetaData(key).encode(errors="replace").decode() for key in keys}
