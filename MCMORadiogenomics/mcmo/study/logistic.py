"""Fit the logistic model of a few variables, with or without the image score."""

import numpy as np
from numpy.typing import NDArray

from mcmo.base.arrays import Bools, Floats
from mcmo.model.clinical import ClinicalModel, Columns, Encoding


def fit_clinical(columns: Columns, labels: Bools, image_scores: Floats | None = None) -> ClinicalModel:
    """Ridge-penalised, with equal class priors. An image score that points the wrong way is left out."""
    encodings = tuple(_fit_encoding(name, column) for name, column in columns.items())
    design = np.hstack([encoding(columns[encoding.name]) for encoding in encodings])
    if image_scores is not None and (spread := float(image_scores.std())) > 1e-9:
        centre = float(image_scores.mean())
        coefficients, intercept = _fit(np.column_stack([design, (image_scores - centre) / spread]), labels)
        if (slope := float(coefficients[-1]) / spread) > 0:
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
