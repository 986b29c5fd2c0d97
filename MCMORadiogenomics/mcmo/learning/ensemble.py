"""A fitted model. It is the stored form too, and predicts with numpy alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mcmo.base import Bools, Floats, InputError, Ints, Stored
from mcmo.learning.calibration import evidence, sigmoid
from mcmo.learning.classifiers.batch import batches
from mcmo.learning.classifiers.registry import StoredDecider
from mcmo.learning.fusion import FUSIONS, Fusion, shift
from mcmo.learning.recipe import check_thresholds
from mcmo.learning.search.pareto import ParetoSet
from mcmo.learning.steps.scaling import Step, apply_steps


@dataclass(frozen=True)
class Member(Stored):
    """One classifier, fitted on each of its feature masks, and its calibration."""

    model: StoredDecider
    slope: float
    intercept: float
    damped: bool = True
    """False for the lasso, whose log odds stay as its formula gives them."""

    def vote(self, X: Floats, cases: Floats) -> Floats:
        (decisions,) = self.model.decide(X, cases)
        combined = evidence(decisions) if self.damped else decisions.mean(axis=0)
        return sigmoid(self.slope * combined + self.intercept)


@dataclass(frozen=True, repr=False)
class Ensemble(Stored):
    """The classifiers, and the solutions that fuse them."""

    classifiers: tuple[str, ...]
    """Their names, in the order of every array with an entry for each."""
    steps: tuple[Step, ...]
    cases: Floats
    """The scaled training cases or their pools, which the neighbours and support vector machine need."""
    members: tuple[Member, ...]
    """The other classifiers, and a support vector machine for each cost and gamma that a solution uses."""
    solution_members: Ints
    solution_weights: Floats
    pareto: ParetoSet
    fusion: Fusion
    thresholds: tuple[float, float]
    feature_usage: Floats
    """Classifiers x input features: the share of the classifier's masks that hold the feature."""
    pooled: bool = False
    """Whether all that it holds stands for five patients or more. Otherwise it holds the training cases."""

    def __repr__(self) -> str:
        used = self.feature_usage.any(axis=0)
        return f"<Ensemble of {', '.join(self.classifiers)} on {used.sum()} of {used.size} features>"

    @property
    def is_searched(self) -> bool:
        """False for a single classifier, whose solutions differ only in their cut-off."""
        return len(self.classifiers) > 1

    @property
    def chosen(self) -> Bools:
        return self.pareto.choose(self.thresholds)

    @property
    def meets_thresholds(self) -> bool:
        """Whether the chosen solutions passed within the training cases, which is an optimistic test."""
        return bool(self.pareto.passes(self.thresholds)[self.chosen].all())

    @property
    def weights(self) -> Floats:
        return self.solution_weights[self.chosen].mean(axis=0)

    def with_thresholds(self, sensitivity: float, specificity: float) -> "Ensemble":
        """The model that a fit with these thresholds would have given."""
        thresholds = check_thresholds((sensitivity, specificity))
        return replace(self, thresholds=thresholds, pareto=self.pareto.unfixed())

    def with_fixed_offset(self, offset: float) -> "Ensemble":
        return replace(self, pareto=replace(self.pareto, fixed_offset=offset))

    def score(self, X: Floats) -> Floats:
        """The fused score of each row of raw features. Above one half means the positive class."""
        return self.pareto.score(self.solution_scores(X), self.thresholds)

    def votes(self, X: Floats) -> Floats:
        """Each classifier's probability under equal priors: cases x classifiers."""
        return self.solution_votes(X)[:, self.chosen].mean(axis=1)

    def single_scorers(self) -> dict[str, Callable[[Floats], Floats]]:
        """Each classifier, used alone."""
        return {name: partial(self._vote, index) for index, name in enumerate(self.classifiers)}

    def _vote(self, index: int, X: Floats) -> Floats:
        return self.votes(X)[:, index]

    def solution_scores(self, X: Floats) -> Floats:
        """Every solution's score: cases x solutions."""
        return shift(self.fuse(self.solution_votes(X)), self.pareto.offsets)

    def fuse(self, solution_votes: Floats) -> Floats:
        """Every solution's score, before its cut-off is moved."""
        return FUSIONS[self.fusion](solution_votes, self.solution_weights)

    def solution_votes(self, X: Floats) -> Floats:
        """Cases x solutions x classifiers."""
        X = np.asarray(X, dtype=float)
        features = self.feature_usage.shape[1]
        if X.ndim != 2 or X.shape[1] != features:
            raise InputError(
                f"The model needs a row of {features} features for each case, not shape {X.shape}."
            )
        scaled = apply_steps(self.steps, X)
        votes = np.empty((len(X), len(self.members)))
        for rows in batches(len(X), max(*self.cases.shape, scaled.shape[1])):
            votes[rows] = np.column_stack([member.vote(scaled[rows], self.cases) for member in self.members])
        return votes[:, self.solution_members]
