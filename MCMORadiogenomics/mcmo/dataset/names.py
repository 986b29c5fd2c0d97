"""Names as users give them: one text or several, with commas between names and sometimes in them."""

import re
from collections.abc import Collection, Iterable

from mcmo.tables import loose_name

Names = str | Iterable[str]

_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^(\[]*[)\]])")
_MOST_COMMAS_IN_A_NAME = 8


def as_texts(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(() if names is None else names)


def split_names(texts: Names | None, known: Collection[str]) -> list[str]:
    """The names in texts such as ``Age, years,sex``. A comma parts two, unless it is part of a known one."""
    spellings = {(loose_name(name), name.count(",")) for name in known if "," in name}
    names = []
    for text in as_texts(texts):
        pieces = _COMMA_OUTSIDE_BRACKETS.split(text)
        while pieces:
            count = min(len(pieces), _MOST_COMMAS_IN_A_NAME + 1)
            name = ",".join(pieces[:count])
            while count > 1 and (loose_name(name), name.count(",")) not in spellings:
                count -= 1
                name = ",".join(pieces[:count])
            names.append(name.strip())
            pieces = pieces[count:]
    return list(dict.fromkeys(filter(None, names)))
