"""One outcome's part of a model: what was learned, and how well it did."""

from dataclasses import dataclass, field, replace

import numpy as np

from mcmo.base import Floats, Ints, Stored
from mcmo.dataset import Classes
from mcmo.learning import Columns, Ensemble, Predictor, shift
from mcmo.validation import FoldOutcome, Folds, Validation, assess

SCORE_DECIMALS = 8
"""Held-out scores are kept to this many decimals, so that rounding noise breaks no tie."""


@dataclass(frozen=True, repr=False)
class GeneModel(Stored):
    predictor: Predictor
    validation: Validation
    confounders: tuple[str, ...] = ()
    """The columns that may be all that it has learned."""
    test: Validation | None = None
    """The result on a test set that the user held out."""
    classes: Classes = field(default_factory=Classes)
    private: bool = True
    """Whether it holds training patients' own features, or results that can be tied to them."""
    test_doubted: bool = False
    """Whether the study withheld its claim on the test set, as for a confounder there."""

    def __repr__(self) -> str:
        return f"<GeneModel: AUC {self.validation.metrics['auc']}, beats_chance={self.beats_chance}>"

    @property
    def ensemble(self) -> Ensemble:
        return self.predictor.ensemble

    @property
    def beats_chance(self) -> bool:
        return self.validation.beats_chance and not self.confounders

    def without_patients(self, patients: Ints | None = None) -> "GeneModel":
        """As it is saved. It stays private if its classifiers need the training cases themselves."""
        if not self.ensemble.pooled:
            return self
        return replace(
            self,
            validation=self.validation.untied(patients),
            test=self.test and self.test.untied(),
            private=False,
        )

    def with_thresholds(self, sensitivity: float, specificity: float) -> "GeneModel":
        """Only a private model keeps its test set's scores. Any other loses that result if its rule moves."""
        before, after = self.ensemble, self.ensemble.with_thresholds(sensitivity, specificity)
        if not before.pareto.fixed_offset and after.thresholds == before.thresholds:
            return self
        validation = self.validation.with_thresholds(after.thresholds)
        if validation.beats_chance and not self.validation.beats_chance:  # no cut-off makes a discovery
            validation = replace(
                validation, metrics=validation.metrics | {"auc": self.validation.metrics["auc"]}
            )
        test = None
        if self.test and self.test.outcomes:
            test = self.test.with_thresholds(after.thresholds, validation.calibration)
        return replace(
            self, predictor=replace(self.predictor, ensemble=after), validation=validation, test=test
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
