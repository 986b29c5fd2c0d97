"""Run the whole pipeline on shuffled labels."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from joblib import effective_n_jobs

from mcmo.base import Progress, run_jobs, track
from mcmo.study.crossvalidation import Design, score_fold
from mcmo.study.design import can_validate
from mcmo.study.old_options import Options
from mcmo.validation import (
    PermutationTest,
    by_round,
    can_leave_out_singly,
    mean_fold_auc,
    permutation_test,
    repeated_folds,
    shuffle_labels,
)

_FOLDS = 5


def run_permutations(
    gene: str, design: Design, options: Options, n_jobs: int, progress: Progress | None
) -> PermutationTest:
    stage, total = f"Shuffling {gene}", options.permutations + 1
    aucs = track(_aucs(design, options, n_jobs, stage), stage, total, progress)
    test = permutation_test(next(aucs), aucs)
    if progress:
        progress(stage, total, total)
    return test


def _aucs(design: Design, options: Options, n_jobs: int, stage: str) -> Iterator[float]:
    """The real labels' AUC and then each shuffle's, a few at a time so that an early stop wastes little."""
    batch = 2 * effective_n_jobs(n_jobs)
    jobs = [(design, options, shuffle) for shuffle in range(options.permutations + 1)]
    for start in range(0, len(jobs), batch):
        yield from list(run_jobs(_auc, jobs[start : start + batch], n_jobs=n_jobs, stage=stage))


def _auc(job: tuple[Design, Options, int]) -> float:
    design, options, shuffle = job
    cases, groups = design.cases, design.groups
    if shuffle:
        # Sites keep their own numbers of mutants, so that a difference between sites is no signal.
        sites = groups if groups is not None and can_leave_out_singly(cases.labels, groups) else None
        rng = np.random.default_rng([options.seed, shuffle])
        cases = replace(cases, labels=shuffle_labels(cases.labels, cases.patients, sites, rng))
    folds = repeated_folds(cases.labels, cases.patients, groups, rounds=1, n_folds=_FOLDS, seed=options.seed)
    if not can_validate(folds):
        return math.nan
    return mean_fold_auc(
        folds, by_round(folds, (score_fold(cases, held_out, options) for _, held_out in folds))
    )
