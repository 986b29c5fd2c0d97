"""Everything that is learned for one outcome. Validation folds and the saved model both use it."""

from dataclasses import dataclass

from mcmo.base import Floats, Stored
from mcmo.learning.cases import Columns
from mcmo.learning.clinical import ClinicalModel
from mcmo.learning.ensemble import Ensemble
from mcmo.learning.fusion import shift
from mcmo.learning.novelty import Novelty
from mcmo.learning.steps.preparation import Preparation


@dataclass(frozen=True)
class Combination(Stored):
    """Clinical variables joined with the image score."""

    model: ClinicalModel
    offsets: Floats
    """Each solution's cut-off. It moves after the joining, where a weak image cannot hold it back."""


@dataclass(frozen=True)
class Predictor(Stored):
    preparation: Preparation
    ensemble: Ensemble
    combination: Combination | None
    novelty: Novelty
    medians: Floats

    @property
    def feature_usage(self) -> Floats:
        return self.preparation.on_all_features(self.ensemble.feature_usage)

    def score(self, values: Floats, columns: Columns) -> Floats:
        return self.ensemble.pareto.score(self.solution_scores(values, columns), self.ensemble.thresholds)

    def solution_scores(self, values: Floats, columns: Columns) -> Floats:
        return self.scores_and_votes(values, columns)[0]

    def scores_and_votes(self, values: Floats, columns: Columns) -> tuple[Floats, Floats]:
        """Cases x solutions, and cases x classifiers."""
        votes = self.ensemble.solution_votes(self.preparation(values, columns))
        fused = self.ensemble.fuse(votes)
        if self.combination:
            scores = shift(self.combination.model.score(columns, fused), self.combination.offsets)
        else:
            scores = shift(fused, self.ensemble.pareto.offsets)
        return scores, votes[:, self.ensemble.chosen].mean(axis=1)
