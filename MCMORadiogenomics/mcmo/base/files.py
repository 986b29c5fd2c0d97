"""Writing files so that a failure or a kill damages nothing."""

import glob
import hashlib
import os
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcmo.base.errors import InputError

StrPath = str | os.PathLike[str]


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a draft path with the same suffixes, which replaces ``path`` once the block succeeds."""
    target = Path(path)
    draft = target.with_name(f".draft-{os.getpid()}-{uuid.uuid4().hex[:8]}-{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}.") from error


def drafts_of(target: Path) -> list[Path]:
    """What killed processes left while writing this file."""
    return list(target.parent.glob(f".draft-*-????????-{glob.escape(target.name)}"))


def remove_drafts(folder: StrPath, process_id: int) -> None:
    """Clear away what a process was writing in a folder when it was killed."""
    for draft in Path(folder).glob(f".draft-{process_id}-*"):
        draft.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    """Write UTF-8 text atomically, with its line ends as given."""
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def check_output(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before any long work, an output that cannot be written or that is also an input."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write {target}: it is a folder. Give a file name.")
    if target.exists() and any(Path(p).exists() and target.samefile(p) for p in inputs if p):
        raise InputError(f"{target} is also an input, and would be overwritten. Choose another output name.")
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {target}: {folder} is not a folder that you can write to.")


def check_outputs(outputs: Iterable[StrPath | None], inputs: Collection[StrPath | None] = ()) -> None:
    """`check_output` for each that is given, and no two may be one file."""
    taken = set()
    for path in filter(None, outputs):
        check_output(path, inputs)
        if (place := os.path.normcase(Path(path).resolve())) in taken:
            raise InputError(f"Two outputs would both be written to {path}. Give each its own name.")
        taken.add(place)


def file_hash(path: StrPath) -> str:
    """The SHA-256 of a file's bytes."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
