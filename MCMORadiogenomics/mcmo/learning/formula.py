"""A lasso model as numbers that a paper can print."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcmo.base import Stored
from mcmo.learning.classifiers.linear import Linear
from mcmo.learning.predictor import Predictor
from mcmo.learning.steps.scaling import Impute, Select, ZScore


@dataclass(frozen=True)
class Term(Stored):
    feature: str
    coefficient: float
    """For each unit of the feature."""
    deviation: float
    """The feature's standard deviation in training."""
    if_missing: float

    @property
    def odds_ratio(self) -> float:
        """For each standard deviation. It is shrunk and was selected, so it has no honest interval."""
        return math.exp(self.coefficient * self.deviation)


@dataclass(frozen=True)
class Formula(Stored):
    """The radiomics score is the intercept plus each coefficient times its feature, after any harmonising.

    Its logistic function is the model's score or, beside clinical variables, the image's.
    """

    intercept: float
    terms: tuple[Term, ...]
    """The strongest first."""


def formula_of(predictor: Predictor, feature_names: Sequence[str]) -> Formula | None:
    """None unless the predictor is a lasso."""
    ensemble = predictor.ensemble
    match ensemble.steps, [member.model for member in ensemble.members]:
        case (Select(columns), Impute(medians), ZScore(means, deviations)), [Linear(weights, intercepts)]:
            coefficients = weights[0, 0] / deviations
            intercept = intercepts.item() - coefficients @ means
        case _:
            return None
    if predictor.combination is None:
        intercept += ensemble.pareto.offsets[ensemble.chosen].item() + ensemble.pareto.fixed_offset
    names = np.array(feature_names)[predictor.preparation.kept][columns]
    terms = []
    for index in np.argsort(-np.abs(weights[0, 0]), kind="stable"):
        numbers = float(coefficients[index]), float(deviations[index]), float(medians[index])
        terms.append(Term(str(names[index]), *numbers))
    return Formula(float(intercept), tuple(terms))
