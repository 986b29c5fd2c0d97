"""Paths as users type them, and noticing when their files change. Nothing here raises on odd text."""

# ruff: noqa: PTH100, PTH111 (pathlib raises on a name that is too long, or an unknown ~user)
import os
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Generic, TypeVar

from mcmo.base import InputError, StrPath

T = TypeVar("T")
isFile, isFolder = os.path.isfile, os.path.isdir


def typedPath(text: str) -> str:
    """An absolute path, so that none can pass for an option. Windows copies paths with quotes."""
    text = text.strip().strip('"')
    if text.startswith("builtin:"):
        return text
    return os.path.abspath(os.path.expanduser(text)) if text else ""


def fileStamp(path: str) -> Hashable:
    """Changes whenever the file does."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return path
    return path, status.st_mtime_ns, status.st_size


def isSameFile(path: StrPath, other: StrPath) -> bool:
    """However each is spelled. On Windows, Qt writes / where Python writes \\."""
    return isFile(path) and isFile(other) and Path(path).samefile(other)


def isNewer(path: StrPath, than: StrPath) -> bool:
    return isFile(path) and isFile(than) and Path(path).stat().st_mtime > Path(than).stat().st_mtime


class FileCache(Generic[T]):
    """The content of the file last asked for, or the reason why it was refused."""

    def __init__(self, read: Callable[[str], T]) -> None:
        self._read = read
        self._stamp: Hashable = None
        self._content: T | None = None
        self.problem = ""

    def get(self, path: str) -> T | None:
        if (stamp := fileStamp(path)) != self._stamp:
            self._stamp, self._content, self.problem = stamp, None, ""
            try:
                self._content = self._read(path) if path else None
            except InputError as error:
                self.problem = str(error)
        return self._content
