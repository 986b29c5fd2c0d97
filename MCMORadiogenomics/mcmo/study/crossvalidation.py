"""Fit on each training fold, and score the cases held out from it. Workers import no pandas for this."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mcmo.base import Floats, Ints, Progress, one_thread, run_jobs
from mcmo.learning import Cases, Plan, Predictor, fit_predictor, fit_with_rivals
from mcmo.model import SCORE_DECIMALS, held_out_outcome
from mcmo.validation import (
    FoldOutcome,
    Folds,
    by_round,
    can_leave_out_singly,
    can_validate,
    estimate_metrics,
    mean_fold_auc,
    repeated_folds,
    shuffle_labels,
    single_fold,
)

OWN = "model"
"""The key of the model itself among its rivals."""


@dataclass(frozen=True)
class Workers:
    """How long work is run, which changes no result."""

    n_jobs: int = 1
    progress: Progress | None = None


@dataclass(frozen=True)
class Design:
    cases: Cases
    groups: Ints | None
    folds: Folds


@dataclass(frozen=True)
class FoldResult:
    outcome: FoldOutcome
    feature_usage: Floats
    rival_scores: dict[str, Floats]
    training_metrics: dict[str, dict[str, float]]
    """For the model and each rival, the figures on its own training cases."""


@dataclass(frozen=True)
class Fits:
    folds: list[FoldResult]
    final: Predictor


def cross_validate(designs: Mapping[str, Design], plan: Plan, workers: Workers) -> dict[str, Fits]:
    """Every gene's folds and final fit, as one queue so that no core waits."""
    jobs: list[tuple[Cases, Ints | None, Plan]] = []
    for design in designs.values():
        jobs.append((design.cases, None, plan))
        jobs += [(design.cases, held_out, plan) for _, held_out in design.folds]
    stage = f"Validating {', '.join(designs)}"
    results = list(run_jobs(_run_job, jobs, n_jobs=workers.n_jobs, stage=stage, progress=workers.progress))
    finals = (result for result in results if isinstance(result, Predictor))
    folds = (result for result in results if isinstance(result, FoldResult))
    return {gene: Fits([next(folds) for _ in design.folds], next(finals)) for gene, design in designs.items()}


def _score_fold(cases: Cases, held_out: Ints, plan: Plan) -> Floats:
    training, test = _split(cases, held_out)
    with one_thread():
        scores = fit_predictor(training, plan).score(test.values, test.columns)
    return np.round(scores, SCORE_DECIMALS)


def _run_job(job: tuple[Cases, Ints | None, Plan]) -> FoldResult | Predictor:
    cases, held_out, plan = job
    with one_thread():
        return fit_predictor(cases, plan) if held_out is None else run_fold(cases, held_out, plan)


def run_fold(cases: Cases, held_out: Ints, plan: Plan) -> FoldResult:
    training, test = _split(cases, held_out)
    predictor, rivals = fit_with_rivals(training, plan)
    scorers = rivals | {OWN: predictor.score} if rivals else {}
    return FoldResult(
        held_out_outcome(predictor, test.values, test.columns),
        predictor.feature_usage,
        {name: np.round(rival(test.values, test.columns), SCORE_DECIMALS) for name, rival in rivals.items()},
        {
            name: _metrics(training, score(training.values, training.columns))
            for name, score in scorers.items()
        },
    )


def _split(cases: Cases, held_out: Ints) -> tuple[Cases, Cases]:
    return cases.take(np.setdiff1d(np.arange(len(cases.labels)), held_out)), cases.take(held_out)


def _metrics(cases: Cases, scores: Floats) -> dict[str, float]:
    estimates = estimate_metrics(single_fold(cases.labels, cases.patients), scores[None], scores[None])
    return {name: estimate.mean for name, estimate in estimates.items() if name != "brier"}


def shuffled_auc(job: tuple[Design, Plan, int]) -> float:
    """The AUC in one round of five folds. Shuffle 0 keeps the real labels."""
    design, plan, shuffle = job
    cases, groups = design.cases, design.groups
    if shuffle:
        # Sites keep their own numbers of mutants, so that a difference between sites is no signal.
        sites = groups if groups is not None and can_leave_out_singly(cases.labels, groups) else None
        rng = np.random.default_rng([plan.seed, shuffle])
        cases = replace(cases, labels=shuffle_labels(cases.labels, cases.patients, sites, rng))
    folds = repeated_folds(cases.labels, cases.patients, groups, rounds=1, n_folds=5, seed=plan.seed)
    if not can_validate(folds):
        return math.nan
    scores = by_round(folds, (_score_fold(cases, held_out, plan) for _, held_out in folds))
    return mean_fold_auc(folds, scores)
