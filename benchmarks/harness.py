"""Timing and printing that every benchmark shares."""

import os
import time
from collections.abc import Callable
from pathlib import Path

DATA = Path(os.environ.get("MCMO_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of a few runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def heading(text: str) -> None:
    print(f"\n{text}\n{'-' * len(text)}", flush=True)


def show(
    name: str,
    value: float,
    unit: str = "x",
    *,
    at_least: float | None = None,
    at_most: float | None = None,
    detail: str = "",
) -> None:
    """Print a figure beside its target, and whether it meets it."""
    target = ""
    if at_least is not None:
        target = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        target = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{name:<58} {value:>8.4g} {unit:<3} {target:<24} {detail}".rstrip(), flush=True)
