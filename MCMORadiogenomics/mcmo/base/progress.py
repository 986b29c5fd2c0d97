"""How long work tells its caller how far it is."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the steps done and their total. Raising from it stops the work."""


def track(items: Iterable[T], stage: str, total: int, progress: Progress | None) -> Iterator[T]:
    """Yield the items, reporting each as done when the next is asked for."""
    if progress:
        progress(stage, 0, total)
    for done, item in enumerate(items, start=1):
        yield item
        if progress:
            progress(stage, done, total)
