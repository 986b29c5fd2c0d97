"""Variables beside the image, as they are read at prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base import InputError, Stored, finite_or_nan, option
from mcmo.learning import Columns
from mcmo.tables import loose_name, read_category, read_numbers


@dataclass(frozen=True)
class Variable(Stored):
    """Something that a model asks for at prediction."""

    name: str
    categories: tuple[str, ...] = ()
    """Empty for a number."""
    accepts_others: bool = False
    """True for the scanner or site to harmonise, where a new one is allowed."""

    def read(self, values: Sequence[object]) -> NDArray[Any]:
        if self.categories:
            return np.array([self._category(value) for value in values])
        numbers = read_numbers(values)
        if numbers.faults:
            raise InputError(f"{self.name}: {next(iter(numbers.faults.values()))}")
        return finite_or_nan(numbers.values)

    def _category(self, value: object) -> str:
        category = read_category(value, self.categories)
        if category and category not in self.categories and not self.accepts_others:
            choices = ", ".join(self.categories)
            raise InputError(
                f"{self.name} is {category!r}, but the model knows only: {choices} (or unknown)."
            )
        return category


def parse_columns(variables: Sequence[Variable], given: Mapping[str, Sequence[object]]) -> Columns:
    by_name = {loose_name(name): values for name, values in given.items()}
    columns, missing = {}, []
    for variable in variables:
        values = given.get(variable.name, by_name.get(loose_name(variable.name)))
        if values is None:
            missing.append(variable.name)
        else:
            columns[variable.name] = variable.read(values)
    if missing:
        raise InputError(
            f"This model also needs: {', '.join(missing)}. Give each as a column of the table or list or, "
            f"for one scan, in {option('clinical')}. The value 'unknown' is allowed."
        )
    return columns
