"""Fit on each training fold, and score the cases held out from it. Workers import no pandas for this."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from mcmo.base import Floats, Ints, Progress, one_thread, run_jobs
from mcmo.learning import Cases, Plan, Predictor, Scorer, fit_final, fit_predictor, fit_with_rivals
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
    test_cases: Cases | None = None


@dataclass(frozen=True)
class FoldResult:
    outcome: FoldOutcome
    feature_usage: Floats
    rival_scores: dict[str, Floats]
    training_metrics: dict[str, dict[str, float]]
    """For the model and each rival, the figures on its own training cases."""


@dataclass(frozen=True)
class FinalFit:
    predictor: Predictor
    rival_scores: dict[str, Floats]
    """For the test cases."""


@dataclass(frozen=True)
class Fits:
    folds: tuple[FoldResult, ...]
    final: FinalFit

    def rival_scores(self, folds: Folds) -> dict[str, Floats]:
        scores = {}
        for name in self.folds[0].rival_scores:
            scores[name] = by_round(folds, (result.rival_scores[name] for result in self.folds))
        return scores


def cross_validate(
    designs: Mapping[str, Design], plan: Plan, workers: Workers, *, to_save: bool = False
) -> dict[str, Fits]:
    """Every outcome's final fit and folds, as one queue so that no core waits."""
    jobs: list[partial[Any]] = []
    for design in designs.values():
        jobs.append(partial(_run_final, design, plan, to_save))
        jobs += [partial(run_fold, design.cases, held_out, plan) for _, held_out in design.folds]
    stage = f"Validating {', '.join(designs)}"
    results = iter(list(run_jobs(_run, jobs, n_jobs=workers.n_jobs, stage=stage, progress=workers.progress)))
    fits = {}
    for outcome, design in designs.items():
        final = next(results)
        fits[outcome] = Fits(tuple(islice(results, len(design.folds))), final)
    return fits


def run_fold(cases: Cases, held_out: Ints, plan: Plan) -> FoldResult:
    training, test = _split(cases, held_out)
    predictor, rivals = fit_with_rivals(training, plan)
    scorers = rivals | {OWN: predictor.score} if plan.compare or plan.clinical else {}
    return FoldResult(
        outcome=held_out_outcome(predictor, test.values, test.columns),
        feature_usage=predictor.feature_usage,
        rival_scores=scores_by(rivals, test),
        training_metrics={
            name: _metrics(training, scores) for name, scores in scores_by(scorers, training).items()
        },
    )


def scores_by(scorers: Mapping[str, Scorer], cases: Cases) -> dict[str, Floats]:
    return {
        name: np.round(score(cases.values, cases.columns), SCORE_DECIMALS) for name, score in scorers.items()
    }


def _run(job: Callable[[], Any]) -> Any:
    with one_thread():
        return job()


def _run_final(design: Design, plan: Plan, to_save: bool) -> FinalFit:
    fit = fit_final if to_save else fit_with_rivals
    predictor, rivals = fit(design.cases, plan)
    return FinalFit(predictor, scores_by(rivals, design.test_cases) if design.test_cases else {})


def _score_fold(cases: Cases, held_out: Ints, plan: Plan) -> Floats:
    training, test = _split(cases, held_out)
    with one_thread():
        return scores_by({OWN: fit_predictor(training, plan).score}, test)[OWN]


def _split(cases: Cases, held_out: Ints) -> tuple[Cases, Cases]:
    """Where the folds follow sites, a case that may be a held-out patient at another site does not train."""
    related = np.isin(cases.together, cases.together[held_out])
    return cases.take(np.flatnonzero(~related)), cases.take(held_out)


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
        cases = replace(cases, labels=shuffle_labels(cases.labels, cases.together, sites, rng))
    folds = repeated_folds(cases.labels, cases.together, groups, rounds=1, n_folds=5, seed=plan.seed)
    if not can_validate(folds):
        return math.nan
    scores = by_round(folds, (_score_fold(cases, held_out, plan) for _, held_out in folds))
    return mean_fold_auc(folds, scores)
