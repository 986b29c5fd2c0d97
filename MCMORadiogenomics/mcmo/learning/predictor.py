"""Everything that is learned for one outcome. Validation folds and the saved model both use it."""

from dataclasses import dataclass

from mcmo.base import Floats, Stored, counted
from mcmo.learning.cases import Columns, Scorer
from mcmo.learning.clinical import ClinicalModel
from mcmo.learning.encoding import Encoding
from mcmo.learning.ensemble import Ensemble
from mcmo.learning.fusion import shift
from mcmo.learning.novelty import Novelty
from mcmo.learning.size import SizeModel
from mcmo.learning.steps.preparation import Preparation


@dataclass(frozen=True)
class Combination(Stored):
    """Clinical variables joined with the image score."""

    model: ClinicalModel
    offsets: Floats
    """Each solution's cut-off. It moves after the joining, where a weak image cannot hold it back."""


@dataclass(frozen=True, repr=False)
class Predictor(Stored):
    preparation: Preparation
    ensemble: Ensemble
    combination: Combination | None
    novelty: Novelty
    medians: Floats
    size_feature: int | None = None
    size: SizeModel | None = None
    """This and the next two are simpler models of the same cases, to compare it with on new ones."""
    clinical: ClinicalModel | None = None
    lasso: Ensemble | None = None

    def __repr__(self) -> str:
        return f"<Predictor: {self.ensemble!r}, {counted(len(self.encodings), 'clinical variable')}>"

    @property
    def feature_usage(self) -> Floats:
        return self.preparation.on_all_features(self.ensemble.feature_usage)

    @property
    def encodings(self) -> tuple[Encoding, ...]:
        """Of its clinical variables."""
        return self.combination.model.encodings if self.combination else ()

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

    def simple_rivals(self) -> dict[str, Scorer]:
        """Size alone and, beside clinical variables, those alone and the image alone."""
        rivals: dict[str, Scorer] = {}
        size, clinical = self.size, self.clinical
        if size:
            rivals["volume"] = lambda values, _: size.score(values[:, self.size_feature])
        if clinical:
            rivals["clinical"] = lambda _, columns: clinical.score(columns)[:, 0]
        if self.combination:
            rivals["image"] = self.preparation.before(self.ensemble.with_fixed_offset(0.0).score)
        return rivals

    def rivals(self) -> dict[str, Scorer]:
        """Every other model that it holds: its classifiers one by one, a lasso, and the simple ones."""
        scores = self.ensemble.single_scorers() if self.ensemble.is_searched else {}
        if self.lasso:
            scores["lasso"] = self.lasso.score
        return {name: self.preparation.before(score) for name, score in scores.items()} | self.simple_rivals()
