"""The models that a study compares its own with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import pandas as pd

from mcmo.base import Floats, Stored
from mcmo.study.crossvalidation import OWN, FoldResult
from mcmo.study.held_out import HeldOut
from mcmo.validation import Comparison, Predictions, by_round, compare, cross_calibrated, intervals_json

CLINICAL_RIVALS = ("clinical", "image")


@dataclass(frozen=True)
class Rival(Stored):
    scores: Floats
    """Held out, as rounds by cases."""
    training: dict[str, float]
    comparison: Comparison
    """The clinical and image models stand against the combined one; the rest against the image model."""


@dataclass(frozen=True)
class Rivals(Stored):
    kind: ClassVar[str] = "rivals"
    models: dict[str, Rival]
    training: dict[str, float]
    """The study's own model's figures on its training cases."""

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        if held_out.fits is None or not held_out.fits.folds[0].rival_scores:
            return None
        validation, results = held_out.validation, held_out.fits.folds
        scores = {}
        for name in results[0].rival_scores:
            scores[name] = by_round(validation.folds, (result.rival_scores[name] for result in results))
        own = Predictions(validation.scores, validation.probabilities)
        theirs = {name: Predictions(s, cross_calibrated(validation.folds, s)) for name, s in scores.items()}
        clinical = {name: theirs[name] for name in scores if name in CLINICAL_RIVALS}
        others = {name: theirs[name] for name in scores if name not in CLINICAL_RIVALS}
        comparisons = compare(validation.folds, own, clinical)
        comparisons |= compare(validation.folds, theirs.get("image", own), others)
        models = {
            name: Rival(scores[name], _training(results, name), comparisons[name]) for name in comparisons
        }
        return cls(models, _training(results, OWN))

    def to_json(self) -> dict[str, Any]:
        comparisons = {}
        for name, rival in self.models.items():
            comparisons[name] = intervals_json(rival.comparison.metrics) | {
                "mcmo_advantage": intervals_json(rival.comparison.advantage),
                "mcmo_is": rival.comparison.outcome,
            }
        return {"comparisons": comparisons}


def _training(results: Sequence[FoldResult], name: str) -> dict[str, float]:
    """A model's figures on its own training cases, as a mean over the folds."""
    return pd.DataFrame(result.training_metrics[name] for result in results).mean(skipna=False).to_dict()
