"""One gene's part of a model: what was learned, and how well it did."""

from dataclasses import dataclass, replace

import numpy as np

from mcmo.base import Floats, Stored
from mcmo.learning import Columns, Ensemble, Predictor, shift
from mcmo.validation import FoldOutcome, Folds, Validation, assess

SCORE_DECIMALS = 8
"""Held-out scores are kept to this many decimals, so that rounding noise breaks no tie."""


@dataclass(frozen=True)
class GeneModel(Stored):
    predictor: Predictor
    validation: Validation
    confounders: tuple[str, ...] = ()
    """The site or scanner columns that may be all that it has learned."""
    test: Validation | None = None
    """The result on a test set that the user held out."""

    @property
    def ensemble(self) -> Ensemble:
        return self.predictor.ensemble

    def with_thresholds(self, sensitivity: float, specificity: float) -> "GeneModel":
        ensemble = self.ensemble.with_thresholds(sensitivity, specificity)
        validation = self.validation.with_thresholds(ensemble.thresholds)
        test = self.test and self.test.with_thresholds(ensemble.thresholds, validation.calibration)
        return replace(
            self, predictor=replace(self.predictor, ensemble=ensemble), validation=validation, test=test
        )

    def probabilities(self, scores: Floats) -> Floats:
        return self.validation.calibration(shift(scores, -self.ensemble.pareto.fixed_offset))

    def tested_on(self, folds: Folds, values: Floats, columns: Columns) -> Validation:
        """Measure this finished model on cases that it never saw."""
        outcome = held_out_outcome(self.predictor, values, columns)
        return assess(folds, (outcome,), self.ensemble.thresholds, self.validation.calibration)


def held_out_outcome(predictor: Predictor, values: Floats, columns: Columns) -> FoldOutcome:
    scores = np.round(predictor.solution_scores(values, columns), SCORE_DECIMALS)
    return FoldOutcome(predictor.ensemble.pareto, scores, predictor.novelty.is_unlike(values))
