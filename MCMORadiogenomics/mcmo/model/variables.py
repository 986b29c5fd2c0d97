"""Variables beside the image, as they are read at prediction."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mcmo.base import InputError, Stored
from mcmo.learning import Columns
from mcmo.tables import column_key, fold, is_missing

_DECIMAL_COMMA = re.compile(r"[+-]?\d+,(\d{1,2}|\d{4,})")
"""Three digits after a comma could be thousands."""


@dataclass(frozen=True)
class Variable(Stored):
    """Something that a model asks for at prediction."""

    name: str
    categories: tuple[str, ...] = ()
    """Empty for a number."""
    accepts_others: bool = False
    """True for the scanner or site to harmonise, where a new one is allowed."""

    def parse(self, value: object) -> float | str:
        text = "" if value is None else " ".join(str(value).split())
        for category in self.categories:
            if fold(category) == fold(text):
                return category
        if is_missing(text):
            return "" if self.categories else math.nan
        if self.categories and self.accepts_others:
            return text
        if self.categories:
            choices = ", ".join(self.categories)
            raise InputError(f"{self.name} is {text!r}, but the model knows only: {choices} (or unknown).")
        try:
            if math.isfinite(
                number := float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
            ):
                return number
        except ValueError:
            pass
        raise InputError(f"{self.name} is {text!r}, but must be a number such as 62.5 (or unknown).")


def parse_columns(variables: Sequence[Variable], given: Mapping[str, Sequence[object]]) -> Columns:
    by_name = {column_key(name): values for name, values in given.items()}
    if missing := [variable.name for variable in variables if column_key(variable.name) not in by_name]:
        raise InputError(
            f"This model also needs: {', '.join(missing)}. Give each as a column of the table or list, or "
            f"as --clinical {missing[0]}=VALUE. The value 'unknown' is allowed."
        )
    return {v.name: np.array([v.parse(value) for value in by_name[column_key(v.name)]]) for v in variables}
