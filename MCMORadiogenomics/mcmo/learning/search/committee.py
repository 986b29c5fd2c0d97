"""The classifiers on their selected features: their held-out votes, and their final fits."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from mcmo.base import Bools, Floats, Ints
from mcmo.learning.calibration import calibrate, evidence, sigmoid
from mcmo.learning.classifiers.batch import Decider
from mcmo.learning.classifiers.registry import CLASSIFIERS, StoredDecider
from mcmo.learning.classifiers.svm import SupportVectorMachine
from mcmo.learning.ensemble import Member
from mcmo.learning.recipe import Recipe
from mcmo.learning.search.masks import InnerValidation, TrainingSets

Setting = tuple[int, int]
"""The support vector machine's cost and gamma, as powers of two."""

Key = str | Setting


@dataclass(frozen=True)
class _Calibrated:
    votes: Floats
    slope: float
    intercept: float


class Committee:
    """Each classifier, and each setting of the support vector machine, is validated and fitted once."""

    def __init__(
        self, inner: InnerValidation, everyone: TrainingSets, masks: dict[str, Bools], recipe: Recipe
    ) -> None:
        self.inner, self.everyone, self.masks, self.recipe = inner, everyone, masks, recipe
        self._untuned: list[Key] = [name for name in masks if name != "svm"]
        self._calibrated: dict[Key, _Calibrated] = {}
        self._members: dict[Key, Member] = {}
        held_out = [evidence(inner.held_out(self._fit(name, inner.sets))) for name in self._untuned]
        self._calibrate(self._untuned, np.stack(held_out))

    def held_out_votes(self, settings: Ints) -> Floats:
        """ClassifierSettings x cases x classifiers."""
        distinct, which = _distinct(settings)
        new = [setting for setting in distinct if setting not in self._calibrated]
        if new:
            decisions = self.inner.held_out(self._fit_machines(new, self.inner.sets))
            self._calibrate(list(new), evidence(decisions.reshape(len(new), -1, len(self.everyone.y))))
        votes = np.array(
            [[self._calibrated[key].votes for key in [setting, *self._untuned]] for setting in distinct]
        )
        # Arithmetic across classifiers is far faster when they are the slowest axis in memory.
        return np.moveaxis(votes.swapaxes(0, 1).take(which, axis=1), 0, -1)

    def members(self, settings: Ints) -> tuple[tuple[Member, ...], Ints]:
        """The classifiers fitted on every training case, and those that each setting uses."""
        distinct, which = _distinct(settings)
        untuned = np.tile(np.arange(len(self._untuned)), (len(settings), 1))
        members = tuple(map(self._member, [*self._untuned, *distinct]))
        return members, np.column_stack([len(self._untuned) + which, untuned])

    def _member(self, key: Key) -> Member:
        if key not in self._members:
            model = cast(StoredDecider, self._fit(key, self.everyone))
            self._members[key] = Member(model, self._calibrated[key].slope, self._calibrated[key].intercept)
        return self._members[key]

    def _calibrate(self, keys: list[Key], held_out: Floats) -> None:
        slopes, intercepts = calibrate(held_out, self.everyone.y, self.recipe.slope_prior)
        for key, row, slope, intercept in zip(keys, held_out, slopes, intercepts, strict=True):
            self._calibrated[key] = _Calibrated(
                sigmoid(slope * row + intercept), float(slope), float(intercept)
            )

    def _fit(self, key: Key, sets: TrainingSets) -> Decider:
        if not isinstance(key, str):
            return self._fit_machines([key], sets)
        return sets.learner(CLASSIFIERS[key]).fit(self.masks[key])

    def _fit_machines(self, settings: list[Setting], sets: TrainingSets) -> Decider:
        masks = np.tile(self.masks["svm"], (len(settings), 1))
        costs, gammas = np.exp2(np.repeat(settings, len(self.masks["svm"]), axis=0)).T
        if self.recipe.classifiers.svm_relative_gamma:
            gammas = gammas / masks.sum(axis=1)
        return sets.learner(SupportVectorMachine).fit(masks, costs, gammas)


def _distinct(settings: Ints) -> tuple[list[Setting], Ints]:
    numbers: dict[Setting, int] = {}
    which = [numbers.setdefault((cost, gamma), len(numbers)) for cost, gamma in settings.tolist()]
    return list(numbers), np.array(which)
