"""A feature table and its labels as the arrays that training uses."""

from dataclasses import dataclass

import pandas as pd

from mcmo.base import Bools, Floats
from mcmo.dataset.outcomes import JoinReport
from mcmo.dataset.variables import Clinical
from mcmo.features import FeatureSettings
from mcmo.tables import read_numbers


@dataclass(frozen=True)
class Dataset:
    """One row per tumour, sorted by case id. Rows of one patient share a patient id, and maybe a case id."""

    case_ids: tuple[str, ...]
    patient_ids: tuple[str, ...]
    feature_names: tuple[str, ...]
    values: Floats
    labels: dict[str, Floats]
    """By gene: 1, 0, or NaN where missing."""
    is_test: Bools
    columns: pd.DataFrame
    """Text, with "" where missing: every other column of the table and its sheets, under the name asked."""
    named: dict[str, tuple[str, ...]]
    """For each text given as `clinical` or `columns`, the names in it. Some names hold a comma."""
    clinical: dict[str, Clinical]
    repeats: Floats | None
    """Cases by other readings by features, with NaN where a case lacks that reading."""
    repeat_names: tuple[str, ...]
    dice: Floats | None
    settings: FeatureSettings | None
    phase: str | None
    synthetic: bool
    flow: tuple[tuple[str, int], ...]
    """Why rows were left out, and how many. With the cases, these add up to `rows_read`."""
    rows_read: int
    join: dict[str, JoinReport]
    notes: tuple[str, ...]

    def variable(self, name: str) -> Clinical:
        """A column as floats with NaN if it is mostly numbers, and else as categories with ""."""
        if name in self.clinical:
            return self.clinical[name]
        numbers = read_numbers(self.columns[name])
        return numbers.values if numbers.is_numeric else tuple(self.columns[name])
