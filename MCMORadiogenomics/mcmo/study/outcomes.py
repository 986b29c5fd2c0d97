"""The outcomes of a saved model or a recorded study, as the options that ask for them again."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from mcmo.base import InputError
from mcmo.dataset import Classes
from mcmo.tables import find_columns


def chosen_outcomes(texts: Iterable[str], known: Collection[str], owner: str) -> list[str]:
    """The known outcomes that the user's texts name, each of which is one name or a list with commas."""
    names = []
    for text in texts:
        names += [text] if find_columns([text], list(known)) else [part.strip() for part in text.split(",")]
    found = find_columns(names, list(known))
    unknown = [name for name in names if name not in found]
    if unknown:
        raise InputError(f"{owner} predicts {', '.join(known)}, and not {', '.join(unknown)}.")
    return list(dict.fromkeys(found[name] for name in names))


def outcome_options(outcomes: Mapping[str, Classes]) -> dict[str, Any]:
    defined = {name: classes.definition for name, classes in outcomes.items() if classes.definition}
    return {"genes": [name for name in outcomes if name not in defined], "outcome": defined}
