"""Everything that is learned for one gene. Validation folds and the saved model both use it."""

from dataclasses import dataclass, replace

import numpy as np

from mcmo.base import Bools, Floats
from mcmo.learning.cases import Columns
from mcmo.learning.combat import ComBat
from mcmo.learning.ensemble import Ensemble
from mcmo.learning.fusion import shift
from mcmo.learning.logistic import ClinicalModel
from mcmo.learning.novelty import Novelty


@dataclass(frozen=True)
class Preparation:
    """What happens to the measured features before the classifiers see them."""

    kept: Bools
    """The features that agreed well enough between readings."""
    batch_column: str | None
    combat: ComBat | None

    def __call__(self, values: Floats, columns: Columns) -> Floats:
        kept = values[:, self.kept]
        if self.combat is None or self.batch_column is None:
            return kept
        return self.combat.transform(kept, columns[self.batch_column].tolist())

    def on_all_features(self, usage: Floats) -> Floats:
        """Spread per-classifier values for the kept features over all the measured ones."""
        spread = np.zeros((len(usage), len(self.kept)))
        spread[:, self.kept] = usage
        return spread


@dataclass(frozen=True)
class Combination:
    """Clinical variables joined with the image score."""

    model: ClinicalModel
    offsets: Floats
    """Each solution's cut-off. It moves after the joining, where a weak image cannot hold it back."""

    def solution_scores(self, ensemble: Ensemble, prepared: Floats, columns: Columns) -> Floats:
        upright = replace(ensemble, pareto=replace(ensemble.pareto, offsets=np.zeros_like(self.offsets)))
        return shift(self.model.score(columns, upright.solution_scores(prepared)), self.offsets)


@dataclass(frozen=True)
class Predictor:
    preparation: Preparation
    ensemble: Ensemble
    combination: Combination | None
    novelty: Novelty
    medians: Floats

    @property
    def feature_usage(self) -> Floats:
        return self.preparation.on_all_features(self.ensemble.feature_usage)

    def solution_scores(self, values: Floats, columns: Columns) -> Floats:
        prepared = self.preparation(values, columns)
        if self.combination:
            return self.combination.solution_scores(self.ensemble, prepared, columns)
        return self.ensemble.solution_scores(prepared)

    def score(self, values: Floats, columns: Columns) -> Floats:
        return self.solution_scores(values, columns)[:, self.ensemble.chosen].mean(axis=1)

    def votes(self, values: Floats, columns: Columns) -> Floats:
        return self.ensemble.votes(self.preparation(values, columns))
