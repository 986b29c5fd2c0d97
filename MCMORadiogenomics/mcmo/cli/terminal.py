"""All that a command prints passes through here, so that users' text cannot drive their terminal."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from mcmo.base import InputError, with_option_names

# Control codes other than tab and newline, and the marks that reverse the direction of text.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0]).strip("'"), text)


@contextmanager
def guarded_terminal(as_flags: bool = True) -> Iterator[None]:
    """Within the block, control codes are spelled out and options are called by their flags."""
    output: Any = _GuardedStream(sys.stdout, "standard output", as_flags)
    messages: Any = _GuardedStream(sys.stderr, "standard error", as_flags)
    with redirect_stdout(output), redirect_stderr(messages):
        yield


class _GuardedStream:
    def __init__(self, stream: TextIO, name: str, as_flags: bool) -> None:
        self._stream, self._name, self._as_flags = stream, name, as_flags

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> None:
        if self._as_flags:
            text = with_option_names(text, _flag_of)
        encoding = self._stream.encoding or "utf-8"  # Windows pipes cannot encode every name
        self._attempt(
            self._stream.write, printable(text).encode(encoding, "backslashreplace").decode(encoding)
        )

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as error:
            # Python would try again as it exits, and print a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if isinstance(error, BrokenPipeError):
                raise
            raise InputError(f"Cannot write to {self._name}: {error.strerror}.") from error


def _flag_of(keyword: str) -> str:
    from mcmo.study import flag_of  # most predictions never name an option

    return flag_of(keyword)
