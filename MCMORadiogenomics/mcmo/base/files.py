"""Writing files so that a failure or a kill damages nothing."""

import glob
import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mcmo.base.errors import InputError

StrPath = str | os.PathLike[str]


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a draft path with the same suffixes, which replaces ``path`` once the block succeeds."""
    target = Path(path)
    draft = target.with_name(f".draft-{os.getpid()}-{uuid.uuid4().hex[:8]}-{_ending(target)}")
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
    return list(target.parent.glob(f".draft-*-????????-{glob.escape(_ending(target))}"))


def remove_drafts(folder: StrPath, process_id: int) -> None:
    """Clear away what a process was writing in a folder when it was killed."""
    for draft in Path(folder).glob(f".draft-{process_id}-*"):
        draft.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    """Write UTF-8 text atomically, with its line ends as given."""
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def file_hash(path: StrPath) -> str:
    """The SHA-256 of a file's bytes."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _ending(target: Path) -> str:
    """Enough of a name to tell its draft by, and so little that the draft's name is not too long."""
    return target.name[-50:]
