"""Fit on each training fold, and score the cases held out from it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mcmo.base import Floats, Ints, Progress, one_thread, run_jobs
from mcmo.learning import Cases, Predictor, fit_predictor, fit_with_rivals
from mcmo.model import SCORE_DECIMALS, held_out_outcome
from mcmo.study.old_options import Options
from mcmo.validation import FoldOutcome, Folds, estimate_metrics, single_fold

OWN = "model"
"""The key of the model itself among its rivals."""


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


def cross_validate(
    designs: Mapping[str, Design], options: Options, n_jobs: int, progress: Progress | None
) -> dict[str, Fits]:
    """Every gene's folds and final fit, as one queue so that no core waits."""
    jobs: list[tuple[Cases, Ints | None, Options]] = []
    for design in designs.values():
        jobs.append((design.cases, None, options))
        jobs += [(design.cases, held_out, options) for _, held_out in design.folds]
    stage = f"Validating {', '.join(designs)}"
    results = list(run_jobs(_run_job, jobs, n_jobs=n_jobs, stage=stage, progress=progress))
    finals = (result for result in results if isinstance(result, Predictor))
    folds = (result for result in results if isinstance(result, FoldResult))
    return {gene: Fits([next(folds) for _ in design.folds], next(finals)) for gene, design in designs.items()}


def score_fold(cases: Cases, held_out: Ints, options: Options) -> Floats:
    training, test = _split(cases, held_out)
    with one_thread():
        scores = fit_predictor(training, options.plan).score(test.values, test.columns)
    return np.round(scores, SCORE_DECIMALS)


def _run_job(job: tuple[Cases, Ints | None, Options]) -> FoldResult | Predictor:
    cases, held_out, options = job
    with one_thread():
        return fit_predictor(cases, options.plan) if held_out is None else run_fold(cases, held_out, options)


def run_fold(cases: Cases, held_out: Ints, options: Options) -> FoldResult:
    training, test = _split(cases, held_out)
    predictor, rivals = fit_with_rivals(training, options.plan)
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
