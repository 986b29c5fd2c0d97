"""Finding DICOM files, without the cost of importing pydicom."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mcmo.base import StrPath


def files_under(folder: Path) -> Iterator[Path]:
    """Every regular file that is not hidden, in an order that does not depend on the file system."""
    return (Path(entry) for entry in entries_under(folder))


def entries_under(folder: StrPath) -> Iterator[os.DirEntry[str]]:
    """As `files_under`, without the cost of a Path for each file."""
    with suppress(OSError):
        visible = (entry for entry in os.scandir(folder) if not entry.name.startswith("."))
        for entry in sorted(visible, key=lambda entry: entry.name):
            if entry.is_dir(follow_symlinks=False):
                yield from entries_under(entry)
            elif entry.is_file():
                yield entry


def is_dicom(path: Path) -> bool:
    """By content, as DICOM files often have no suffix. Old systems leave out the preamble too."""
    with path.open("rb") as file:
        start = file.read(132)
    return start[128:] == b"DICM" or start[:2] in (b"\x02\x00", b"\x08\x00")
