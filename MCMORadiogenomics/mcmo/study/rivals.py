"""The models that a study compares its own with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcmo.base import Floats
from mcmo.learning import CLASSIFIER_NAMES
from mcmo.study.crossvalidation import FoldResult
from mcmo.validation import Comparison, Validation, by_round, compare

CLINICAL_RIVALS = ("clinical", "image")
RIVAL_NAMES = {
    "clinical": "Clinical variables alone",
    "image": "Image alone (MCMO)",
    **CLASSIFIER_NAMES,
    "imia": "IMIA in place of SMO",
    "weighted": "Weighted fusion in place of ER",
    "volume": "Tumour volume alone",
    "lasso": "Lasso",
    "forest": "Random forest",
}


@dataclass(frozen=True)
class Rival:
    scores: Floats
    """Held out, as rounds by cases."""
    training: dict[str, float]
    comparison: Comparison
    """The clinical and image models stand against the combined one; the rest against the image model."""


def compare_rivals(validation: Validation, results: Sequence[FoldResult]) -> dict[str, Rival]:
    folds = validation.folds
    scores = {
        name: by_round(folds, (result.rival_scores[name] for result in results))
        for name in results[0].rival_scores
    }
    if not scores:
        return {}
    clinical = {name: values for name, values in scores.items() if name in CLINICAL_RIVALS}
    others = {name: values for name, values in scores.items() if name not in CLINICAL_RIVALS}
    comparisons = compare(folds, validation.scores, clinical)
    comparisons |= compare(folds, scores.get("image", validation.scores), others)
    return {
        name: Rival(scores[name], training_metrics(results, name), comparison)
        for name, comparison in comparisons.items()
    }


def training_metrics(results: Sequence[FoldResult], name: str) -> dict[str, float]:
    """A model's figures on its own training cases, as a mean over the folds."""
    per_fold = [result.training_metrics.get(name, {}) for result in results]
    return {metric: float(np.mean([fold[metric] for fold in per_fold])) for metric in per_fold[0]}
