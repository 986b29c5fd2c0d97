"""Fit the logistic model of a few variables, with or without the image score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base import Bools, Floats, Stored
from mcmo.learning.calibration import sigmoid
from mcmo.learning.cases import Columns


@dataclass(frozen=True)
class Encoding(Stored):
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
class ClinicalModel(Stored):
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


def fit_clinical(columns: Columns, labels: Bools, image_scores: Floats | None = None) -> ClinicalModel:
    """Ridge-penalised, with equal class priors. An image score that points the wrong way is left out."""
    encodings = tuple(_fit_encoding(name, column) for name, column in columns.items())
    design = np.hstack([encoding(columns[encoding.name]) for encoding in encodings])
    if image_scores is not None and image_scores.std() > 1e-9:
        centre, spread = float(image_scores.mean()), float(image_scores.std())
        coefficients, intercept = _fit(np.column_stack([design, (image_scores - centre) / spread]), labels)
        slope = float(coefficients[-1]) / spread
        if slope > 0:
            return ClinicalModel(encodings, coefficients[:-1], slope, intercept - slope * centre)
    coefficients, intercept = _fit(design, labels)
    return ClinicalModel(encodings, coefficients, 0.0, intercept)


def _fit(design: Floats, labels: Bools) -> tuple[Floats, float]:
    from sklearn.linear_model import LogisticRegression  # workers start sooner without it

    fitted = LogisticRegression(class_weight="balanced", solver="newton-cholesky").fit(design, labels)
    return fitted.coef_[0], float(fitted.intercept_[0])


def _fit_encoding(name: str, column: NDArray[np.generic]) -> Encoding:
    if column.dtype.kind == "U":
        categories, counts = np.unique(column[column != ""], return_counts=True)
        if not len(categories):
            return Encoding(name, ("",), np.ones(1), 1.0)
        return Encoding(name, tuple(categories.tolist()), counts / counts.sum(), 1.0)
    known = column[np.isfinite(column)].astype(float)
    if not len(known):
        return Encoding(name, (), np.zeros(1), 1.0)
    return Encoding(name, (), known.mean(keepdims=True), float(known.std()) or 1.0)
