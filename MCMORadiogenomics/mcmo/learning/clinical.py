"""The logistic model of a few variables, with or without the image score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored
from mcmo.learning.calibration import sigmoid
from mcmo.learning.cases import Columns
from mcmo.learning.encoding import Encoding, fit_encoding
from mcmo.learning.logistic import fit_logistic
from mcmo.learning.objectives import equal_prior_weights

IMAGE_SCORE = "Image score"
_FEWEST_EVENTS_PER_TERM = 5
_LARGEST_ERROR = 10.0
"""A standard error of log odds above this means separated classes, or variables that repeat each other."""
_Z = 1.959963984540054


@dataclass(frozen=True)
class OddsRatio(Stored):
    variable: str
    contrast: str
    """Such as "per unit", "per standard deviation" or "III against I"."""
    value: float
    """The model's own. It is shrunk toward 1, so it has no interval."""
    unpenalised: float = math.nan
    """That of a plain logistic regression on the same terms, with Wald's 95% interval.

    NaN where a patient has several rows, there are under five events a term, or the classes separate.
    """
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class ClinicalModel(Stored):
    """Logistic regression on the variables and, unless its slope is zero, the image score."""

    encodings: tuple[Encoding, ...]
    coefficients: Floats
    image_slope: float
    intercept: float
    odds_ratios: tuple[OddsRatio, ...] = ()

    def score(self, columns: Columns, image_scores: Floats | float = 0.0) -> Floats:
        """Cases by the image scores' columns, under equal class priors."""
        clinical = _design(self.encodings, columns) @ self.coefficients + self.intercept
        return sigmoid(clinical[:, None] + self.image_slope * image_scores)


def fit_clinical(
    columns: Columns, labels: Bools, image_scores: Floats | None = None, *, patients: Ints | None = None
) -> ClinicalModel:
    """Ridge-penalised, with equal class priors. An image score that points the wrong way is left out."""
    patients = np.arange(len(labels)) if patients is None else patients
    encodings = tuple(fit_encoding(name, column, patients) for name, column in columns.items())
    design, weights = _design(encodings, columns), equal_prior_weights(labels, np.ones_like(labels))
    slope, centre = 0.0, 0.0
    if image_scores is not None and image_scores.std() > 1e-9:
        centre, spread = float(image_scores.mean()), float(image_scores.std())
        joined = np.column_stack([design, (image_scores - centre) / spread])
        fitted, _ = fit_logistic(joined, labels, weights, ridge=1.0)
        slope = max(float(fitted[-2]) / spread, 0.0)
    if slope == 0:
        joined = design
        fitted, _ = fit_logistic(design, labels, weights, ridge=1.0)

    terms = _terms(encodings, fitted)
    if slope > 0:
        terms.append(
            _Term(design.shape[1], 1.0, OddsRatio(IMAGE_SCORE, "per standard deviation", _exp(fitted[-2])))
        )
    odds_ratios = _with_intervals(terms, joined, labels, patients)
    intercept = float(fitted[-1]) - slope * centre
    return ClinicalModel(encodings, fitted[: design.shape[1]], slope, intercept, odds_ratios)


def _design(encodings: Sequence[Encoding], columns: Columns) -> Floats:
    return np.hstack([encoding(columns[encoding.name]) for encoding in encodings])


@dataclass(frozen=True)
class _Term:
    column: int
    """Its place in the design."""
    unit: float
    """How far one step of its contrast moves that column."""
    odds_ratio: OddsRatio


def _terms(encodings: Sequence[Encoding], coefficients: Floats) -> list[_Term]:
    """Each number, and each category against the commonest."""
    terms, first = [], 0
    for encoding in encodings:
        if encoding.usual:
            ratio = OddsRatio(encoding.name, "per unit", _exp(coefficients[first] / encoding.spread))
            terms.append(_Term(first, 1 / encoding.spread, ratio))
        usual = int(encoding.centres.argmax())
        for place, category in enumerate(encoding.categories):
            if place != usual:
                value = _exp(coefficients[first + place] - coefficients[first + usual])
                ratio = OddsRatio(encoding.name, f"{category} against {encoding.categories[usual]}", value)
                terms.append(_Term(first + place, 1.0, ratio))
        first += len(encoding.centres)
    return terms


def _with_intervals(
    terms: Sequence[_Term], design: Floats, labels: Bools, patients: Ints
) -> tuple[OddsRatio, ...]:
    plain = tuple(term.odds_ratio for term in terms)
    events = min(labels.sum(), (~labels).sum())
    if len(np.unique(patients)) < len(patients) or events < _FEWEST_EVENTS_PER_TERM * len(terms):
        return plain
    columns = [term.column for term in terms]
    fitted, covariance = fit_logistic(design[:, columns], labels, np.ones(len(labels)), ridge=0.0)
    errors = np.sqrt(np.abs(covariance.diagonal()))
    if errors.max() > _LARGEST_ERROR:
        return plain
    ratios = []
    for term, estimate, error in zip(terms, fitted, errors, strict=False):
        value, low, high = (_exp(term.unit * (estimate + side * _Z * error)) for side in (0, -1, 1))
        ratios.append(replace(term.odds_ratio, unpenalised=value, low=low, high=high))
    return tuple(ratios)


def _exp(log_odds: float) -> float:
    """A variable in tiny units can have an odds ratio beyond any float."""
    with np.errstate(over="ignore"):
        return float(np.exp(log_odds))
