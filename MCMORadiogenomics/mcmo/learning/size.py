"""The tumour's size alone, which is the baseline that radiomics must beat."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, Stored, finite_or_nan
from mcmo.learning.cases import Columns
from mcmo.learning.clinical import ClinicalModel, fit_clinical

_VOLUME_NAMES = ("geometry_volume", "original_shape_voxelvolume", "original_shape_meshvolume")


@dataclass(frozen=True)
class SizeModel(Stored):
    model: ClinicalModel

    def score(self, sizes: Floats) -> Floats:
        return self.model.score(_as_column(sizes))[:, 0]


def size_feature(names: Sequence[str]) -> int | None:
    """Where the tumour's volume is among the features."""
    folded = [name.casefold() for name in names]
    for name in _VOLUME_NAMES:
        if name in folded:
            return folded.index(name)
    return None


def fit_size_model(sizes: Floats, labels: Bools) -> SizeModel:
    return SizeModel(fit_clinical(_as_column(sizes), labels))


def _as_column(sizes: Floats) -> Columns:
    # The cube root tames the largest tumours and, unlike a logarithm, takes a z-scored column.
    return {"size": np.cbrt(finite_or_nan(sizes))}
