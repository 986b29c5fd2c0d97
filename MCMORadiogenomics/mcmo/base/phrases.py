"""Counts and lists, as messages word them."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 8) -> str:
    """Names for a message, cut short if they are many or long."""
    shown = ", ".join(name if len(name) <= 80 else f"{name[:80]}..." for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
