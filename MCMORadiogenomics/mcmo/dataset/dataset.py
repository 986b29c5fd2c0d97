"""A feature table and its labels as the arrays that training uses."""

from dataclasses import dataclass

import pandas as pd

from mcmo.base import Bools, Floats, Ints
from mcmo.cohort import Role
from mcmo.dataset.classes import Classes
from mcmo.dataset.outcomes import JoinReport
from mcmo.dataset.selection import LeftOut
from mcmo.dataset.variables import Clinical, read_dates, read_events
from mcmo.features import FeatureSettings
from mcmo.tables import read_numbers


@dataclass(frozen=True)
class Dataset:
    """One row per tumour, sorted by case id. Rows of one patient share a patient id, and maybe a case id."""

    case_ids: tuple[str, ...]
    patient_ids: tuple[str, ...]
    fold_groups: Ints
    """Rows that must share a fold: a patient's, and those that a link ties which may be chance."""
    chance_links: dict[str, int]
    """What such links rest on, as in "nearly the same features", and how many patients each ties."""
    feature_names: tuple[str, ...]
    values: Floats
    labels: dict[str, Floats]
    """By outcome: 1, 0, or NaN where missing."""
    classes: dict[str, Classes]
    telltale_features: dict[str, tuple[str, ...]]
    """By outcome, the features of unknown meaning that alone nearly give it."""
    is_test: Bools
    tied_to_training: Bools
    """The test rows that a chance link ties to a training row."""
    columns: pd.DataFrame
    """Text, with "" where missing: every other column of the table and its sheets, under the name asked."""
    roles: dict[str, Role]
    """What each of `columns` is taken to be."""
    size_name: str | None
    size: Floats | None
    """The tumour's volume or another measure of its size, even if that is not among the features."""
    named: dict[str, tuple[str, ...]]
    """For each text given as `clinical` or `columns`, the names in it. Some names hold a comma."""
    clinical: dict[str, Clinical]
    repeats: Floats | None
    """Cases by other readings by features, with NaN where a case lacks that reading."""
    repeat_names: tuple[str, ...]
    dice: Floats | None
    settings: FeatureSettings | None
    phase: str | None
    """The one phase of all rows, or several side by side as in "arterial,venous". None if they are mixed."""
    phases: dict[str, int]
    """Patients by phase, among these rows."""
    synthetic: bool
    left_out: tuple[LeftOut, ...]
    """With the cases, these rows add up to `rows_read`."""
    rows_read: int
    join: dict[str, JoinReport]
    notes: tuple[str, ...]

    def variable(self, name: str, *, dates_as_days: bool = False) -> Clinical:
        """A column as floats with NaN if it is mostly numbers, and else as categories with ""."""
        if name in self.clinical:
            return self.clinical[name]
        numbers = read_numbers(self.columns[name])
        if numbers.is_numeric:
            return numbers.values
        days = read_dates(self.columns[name]) if dates_as_days else None
        return tuple(self.columns[name]) if days is None else days

    def events(self, name: str) -> Floats:
        """A column of survival events: 1, 0 where censored, or NaN. Other words are refused."""
        return read_events(name, self.columns[name])
