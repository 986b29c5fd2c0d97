"""The tumour's size alone, which is the baseline that radiomics must beat."""

from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored, finite_or_nan
from mcmo.learning.cases import Columns
from mcmo.learning.clinical import ClinicalModel, fit_clinical


@dataclass(frozen=True)
class SizeModel(Stored):
    model: ClinicalModel

    def score(self, sizes: Floats) -> Floats:
        return self.model.score(_as_column(sizes))[:, 0]


def fit_size_model(sizes: Floats, labels: Bools, patients: Ints | None = None) -> SizeModel:
    return SizeModel(fit_clinical(_as_column(sizes), labels, patients=patients))


def _as_column(sizes: Floats) -> Columns:
    # The cube root tames the largest tumours and, unlike a logarithm, takes a z-scored column.
    return {"size": np.cbrt(finite_or_nan(sizes))}
