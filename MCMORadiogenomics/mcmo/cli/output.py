"""Results go to standard output; progress and notes go to standard error."""

import json
import sys
import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from typing import Any

from mcmo.base import Progress
from mcmo.cli.terminal import printable

PROGRESS_PREFIX = "mcmo-progress "


def add_output_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--progress",
        choices=["bar", "lines", "none"],
        default="bar",
        help="show progress as a bar (default), as JSON lines for another program, or not at all",
    )
    # The side panel has its own names for options, so it asks for messages as the library words them.
    parser.add_argument("--keywords", action="store_true", help=SUPPRESS)


def progress_from(arguments: Namespace) -> Progress | None:
    styles: dict[str, Progress | None] = {"bar": _Bars(), "lines": _print_line, "none": None}
    return styles[arguments.progress]


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print("Note:", *note.splitlines(), file=sys.stderr)


def print_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Print rows in aligned columns."""
    rows = [[" ".join(cell.splitlines()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _print_line(stage: str, done: int, total: int) -> None:
    line = json.dumps({"stage": stage, "done": done, "total": total})
    print(PROGRESS_PREFIX + line, file=sys.stderr, flush=True)


class _Bars:
    """One bar per stage, with the time left. A stage that ends within a second shows none."""

    def __init__(self) -> None:
        self._stage, self._started = "", 0.0
        self._bar: Any = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            self._close()
            self._stage, self._started = stage, time.monotonic()
        if self._bar is None and done < total and time.monotonic() - self._started > 1:
            from tqdm import tqdm  # a single prediction must start without it

            layout = "{desc} {percentage:3.0f}% |{bar:24}| {n}/{total}, {remaining} left"
            interval = 0.2 if sys.stderr.isatty() else 10
            self._bar = tqdm(
                desc=printable(stage),
                total=total,
                initial=done,
                bar_format=layout,
                mininterval=interval,
                file=sys.__stderr__,  # a bar redraws itself with control codes
            )
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        if done >= total:
            self._close()

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._stage, self._bar = "", None
