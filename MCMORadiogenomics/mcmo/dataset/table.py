"""A feature table: which case each row is, its features as numbers, and its other columns as text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mcmo.base import Floats
from mcmo.cohort import (
    CASE_ID,
    PATIENT_ID,
    PATIENT_NAMES,
    READER,
    id_columns,
    is_stability,
    patients_of,
    read_id,
)
from mcmo.features import FeatureSettings
from mcmo.tables import (
    is_set,
)

CHANGED_CONTOUR = "changed contour"
EXCLUDED = "excluded: "


@dataclass(frozen=True)
class FeatureTable:
    """Both frames are indexed by row number, in the file's order."""

    source: str
    features: pd.DataFrame
    columns: pd.DataFrame
    """Text, with "" for an empty cell and points in numbers. It always has a case_id."""
    settings: FeatureSettings | None
    synthetic: bool
    notes: tuple[str, ...]

    @cached_property
    def case_ids(self) -> tuple[str, ...]:
        return tuple(self.columns[CASE_ID])

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(self.features)

    @cached_property
    def values(self) -> Floats:
        return np.ascontiguousarray(self.features, dtype=float)

    @cached_property
    def patients(self) -> "pd.Series[str]":
        """Each row's patient, as far as the table's own names say."""
        stated = id_columns(list(self.columns), PATIENT_NAMES) or [PATIENT_ID]
        ids = [read_id(text, self.source) for text in self.text(stated[0])]
        return pd.Series(patients_of(self.case_ids, ids), self.columns.index, dtype=object)

    def values_at(self, rows: pd.Index, names: Sequence[str]) -> Floats:
        return np.ascontiguousarray(self.features.loc[rows, list(names)], dtype=float)

    def text(self, name: str) -> list[str]:
        return list(cells_of(self.columns, name))

    def why_left_out(self, exclude_reasons: "pd.Series[str]") -> "pd.Series[str]":
        """For each row, why it is not a measured tumour, or ""."""
        reasons = pd.Series("", index=self.columns.index, dtype=object)
        reasons[cells_of(self.columns, READER).map(is_stability)] = CHANGED_CONTOUR
        reasons[~has_values(self.features)] = "no feature values"
        return reasons.mask(exclude_reasons.map(is_set), EXCLUDED + exclude_reasons)


def cells_of(columns: pd.DataFrame, name: str) -> "pd.Series[str]":
    """A column of text, all empty if it is not there."""
    return columns[name] if name in columns else pd.Series("", index=columns.index, dtype=object)


def has_values(features: pd.DataFrame) -> pd.Series:
    return pd.Series(~np.isnan(features.to_numpy()).all(axis=1), features.index)
