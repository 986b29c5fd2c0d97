"""Options, counts and lists, as messages word them."""

import re
from collections.abc import Callable, Sequence

_OPTION = re.compile(r"`([a-z_]+)=`")


def option(keyword: str) -> str:
    """An option within an error or a note. The library shows it so, and other interfaces reword it."""
    return f"`{keyword}=`"


def with_option_names(text: str, name_of: Callable[[str], str]) -> str:
    """A message with each `option` as one interface calls it: a flag, or a control of the side panel."""
    return _OPTION.sub(lambda found: name_of(found[1]), text)


def listed(names: Sequence[str], most: int = 8) -> str:
    """Names for a message, cut short if they are many or long."""
    shown = ", ".join(name if len(name) <= 80 else f"{name[:40]}...{name[-40:]}" for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
