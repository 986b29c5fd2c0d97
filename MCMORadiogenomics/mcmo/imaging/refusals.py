"""Turning whatever a damaged file makes a library do into one message, and nothing else."""

import os
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from mcmo.base import InputError

_STDERR = 2
_STDERR_LOCK = threading.RLock()


class OtherSlicesError(InputError):
    """An outline's planes do not fit the CT's slices."""


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the name of the file before each refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except MemoryError as error:
        raise InputError(f"{source}: It does not fit in memory. Crop it around the tumour.") from error


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Refuse a file on which a parser fails. Its errors and warnings can quote a patient's details."""
    with refusing_damage(kind), warnings.catch_warnings(action="ignore"):
        yield


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """Parsers raise every kind of exception on a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"It cannot be opened: {error.strerror}.") from error
    except Exception as error:
        raise InputError(f"It is truncated, damaged or not {kind}. Copy or export it again.") from error


@contextmanager
def muted_stderr() -> Iterator[IO[bytes]]:
    """Divert what ITK's C libraries print, which no logger or ITK switch controls, to the file yielded."""
    with _STDERR_LOCK, tempfile.TemporaryFile(buffering=0) as printed, ExitStack() as restore:
        with suppress(OSError):  # a windowed application may have no standard error
            original = os.dup(_STDERR)
            restore.callback(os.close, original)
            restore.callback(os.dup2, original, _STDERR)
            os.dup2(printed.fileno(), _STDERR)
        yield printed
