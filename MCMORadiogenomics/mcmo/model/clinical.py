"""Variables beside the image: how they are read at prediction, and the logistic model that uses them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base.arrays import Floats
from mcmo.base.errors import InputError
from mcmo.cohort.cells import fold, is_missing
from mcmo.cohort.columns import column_key
from mcmo.learning.calibration import sigmoid

Columns = Mapping[str, NDArray[Any]]
"""A value per case for each variable: numbers with NaN, or categories with empty text, where missing."""

_DECIMAL_COMMA = re.compile(r"[+-]?\d+,(\d{1,2}|\d{4,})")
"""Three digits after a comma could be thousands."""


@dataclass(frozen=True)
class Variable:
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


@dataclass(frozen=True)
class Encoding:
    """One variable as centred numbers. A missing or unseen value becomes the training average, zero."""

    name: str
    categories: tuple[str, ...]
    centres: Floats
    spread: float

    def __call__(self, column: NDArray[Any]) -> Floats:
        if not self.categories:
            return np.nan_to_num((column[:, None] - self.centres) / self.spread)
        matches = column[:, None] == np.array(self.categories)
        return (matches - self.centres) * matches.any(axis=1, keepdims=True)


@dataclass(frozen=True)
class ClinicalModel:
    """Logistic regression on the variables and, unless its slope is zero, the image score."""

    encodings: tuple[Encoding, ...]
    coefficients: Floats
    image_slope: float
    intercept: float

    def score(self, columns: Columns, image_scores: Floats | float = 0.0) -> Floats:
        """Cases by the image scores' columns, under equal class priors."""
        design = np.hstack([encoding(columns[encoding.name]) for encoding in self.encodings])
        logits = (design @ self.coefficients + self.intercept)[:, None] + self.image_slope * image_scores
        return sigmoid(logits)
