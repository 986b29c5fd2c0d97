"""One rule for every output: it replaces only a file of its own kind, and never an input."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from mcmo.base.errors import InputError
from mcmo.base.files import StrPath

_START_BYTES = 2**21
"""Enough for the header of the widest table."""


@dataclass(frozen=True)
class FileKind:
    name: str
    """As a message calls it, such as "a model file"."""
    start: bytes
    """A regular expression for how such a file begins."""

    def describes(self, path: Path) -> bool:
        with path.open("rb") as file:
            start = file.read(_START_BYTES).removeprefix(b"\xef\xbb\xbf")
        return not start or re.match(self.start, start) is not None


def check_output(path: StrPath, inputs: Iterable[StrPath | None] = (), kind: FileKind | None = None) -> None:
    """Refuse, before any long work, an output that cannot be written or that would destroy another file."""
    target = Path(path)
    try:
        if target.exists():
            _check_replaceable(target, inputs, kind)
        folder = next(parent for parent in target.absolute().parents if parent.exists())
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {target}: {folder} is not a folder that you can write to.")


def check_outputs(
    outputs: Iterable[tuple[StrPath | None, FileKind | None]], inputs: Collection[StrPath | None] = ()
) -> None:
    """`check_output` for each path that is given, with its kind. No two may be one file."""
    taken = set()
    for path, kind in outputs:
        if not path:
            continue
        check_output(path, inputs, kind)
        place = os.path.normcase(Path(path).resolve())
        if place in taken:
            raise InputError(f"Two outputs would both be written to {path}. Give each its own name.")
        taken.add(place)


def _check_replaceable(target: Path, inputs: Iterable[StrPath | None], kind: FileKind | None) -> None:
    if not target.is_file():
        found = "a folder" if target.is_dir() else "not an ordinary file"
        raise InputError(f"Cannot write {target}: it is {found}. Give a file name.")
    if any(os.path.exists(file) and target.samefile(file) for file in inputs if file):  # noqa: PTH110 (never raises)
        raise InputError(f"{target} is also an input, and would be overwritten. Choose another output name.")
    if kind and not kind.describes(target):
        raise InputError(f"{target} exists, and is not {kind.name}. Choose another name, or delete it.")
