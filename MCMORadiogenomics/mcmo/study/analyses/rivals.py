"""The models that a study compares its own with. The tumour's size is always among them, if it is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from mcmo.base import Floats, Stored, json_numbers
from mcmo.learning import fit_size_model
from mcmo.study.crossvalidation import OWN, FoldResult
from mcmo.study.held_out import HeldOut
from mcmo.validation import (
    Comparison,
    Predictions,
    at_base_rate,
    by_round,
    compare,
    cross_calibrated,
    intervals_json,
)

CLINICAL_RIVALS = ("clinical", "image")
SIZE = "volume"


@dataclass(frozen=True)
class Rival(Stored):
    scores: Floats
    """Held out, as rounds by cases."""
    training: dict[str, float]
    comparison: Comparison
    """The clinical and image models stand against the combined one; the rest against the image model."""
    probabilities: Floats | None = None

    def __repr__(self) -> str:
        return f"<Rival: AUC {self.comparison.metrics['auc']}>"


@dataclass(frozen=True)
class Rivals(Stored):
    kind: ClassVar[str] = "rivals"
    models: dict[str, Rival]
    training: dict[str, float]
    """The study's own model's figures on its training cases."""

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        validation, scores = held_out.validation, dict(held_out.rival_scores)
        if SIZE not in scores:
            scores |= _size_column_scores(held_out)
        if not scores:
            return None
        own = Predictions(validation.scores, validation.probabilities)
        theirs = {
            name: Predictions(scores[name], _probabilities(held_out, name, scores[name])) for name in scores
        }
        clinical = {name: theirs[name] for name in CLINICAL_RIVALS if name in theirs}
        others = {name: theirs[name] for name in theirs if name not in CLINICAL_RIVALS}
        comparisons = compare(validation.folds, own, clinical)
        comparisons |= compare(validation.folds, theirs.get("image", own), others)
        models = {}
        for name, comparison in comparisons.items():
            training = _training(held_out.fold_results, name)
            models[name] = Rival(scores[name], training, comparison, theirs[name].probabilities)
        return cls(models, _training(held_out.fold_results, OWN))

    def to_json(self) -> dict[str, Any]:
        comparisons = {}
        for name, rival in self.models.items():
            found = rival.comparison
            lead = {"mcmo_advantage": intervals_json(found.advantage), "mcmo_is": found.outcome}
            comparisons[name] = json_numbers(
                intervals_json(found.metrics) | lead | {"p_value": found.p_value}
            )
        return {"comparisons": comparisons}


def _probabilities(held_out: HeldOut, name: str, scores: Floats) -> Floats:
    if not held_out.is_test:
        return cross_calibrated(held_out.validation.folds, scores)
    calibration = held_out.rival_calibrations.get(name)
    return calibration(scores) if calibration else at_base_rate(scores, held_out.base_rate)


def _size_column_scores(held_out: HeldOut) -> dict[str, Floats]:
    """The baseline where the size is in the table, but not among the model's features."""
    dataset, cases, folds = held_out.inquiry.dataset, held_out.cases, held_out.validation.folds
    if dataset.size is None or not np.isfinite(dataset.size[cases.rows]).any():
        return {}
    sizes, labels = dataset.size, dataset.labels[held_out.outcome]

    def scores(training: Any, scored: Any) -> Floats:
        return fit_size_model(sizes[training], labels[training] == 1).score(sizes[scored])

    if not held_out.is_test:
        per_fold = [scores(cases.rows[folds.others(inside)], cases.rows[inside]) for _, inside in folds]
        return {SIZE: by_round(folds, per_fold)}
    # A cohort with no training rows lends the baseline its own, which can only favour the baseline.
    training = np.setdiff1d(np.flatnonzero(np.isfinite(labels + sizes)), cases.rows)
    return {SIZE: scores(training if len(set(labels[training])) == 2 else cases.rows, cases.rows)[None]}


def _training(results: Sequence[FoldResult], name: str) -> dict[str, float]:
    """A model's figures on its own training cases, as a mean over the folds."""
    per_fold = pd.DataFrame([result.training_metrics.get(name, {}) for result in results])
    return per_fold.mean(skipna=False).to_dict()
