"""Parallel work. All of it goes through joblib, so a Dask cluster is only another backend."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from mcmo.base.progress import Progress, track

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_jobs(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    *,
    n_jobs: int,
    stage: str,
    progress: Progress | None = None,
) -> Iterator[Result]:
    """Yield ``work(job)`` for each job, in order, as results arrive."""
    from joblib import Parallel, delayed  # prediction must start without joblib

    results = Parallel(n_jobs=n_jobs, return_as="generator")(delayed(work)(job) for job in jobs)
    return track(results, stage, len(jobs), progress)
