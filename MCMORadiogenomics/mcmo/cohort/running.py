"""Run one function on every case of a cohort, so that a case that fails stops no other."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from joblib.parallel import LokyBackend, get_active_backend

from mcmo.base import InputError, Progress, run_jobs, track
from mcmo.cohort.cases import Case

AnyCase = TypeVar("AnyCase", bound=Case)
Result = TypeVar("Result")

_WORTH_WORKERS_SECONDS = 4.0  # workers take a second or two to start
_CRASHED = (
    "The process that read this case crashed or ran out of memory. Check that its files open in Slicer."
)


@dataclass(frozen=True)
class Failure:
    case_id: str
    reason: str
    title: str = field(default="", compare=False)
    """The id with its phase and reader."""

    @classmethod
    def of(cls, case: Case, reason: str) -> "Failure":
        return cls(case.case_id, reason, case.title)


def run_cases(
    work: Callable[[AnyCase], Result],
    cases: Sequence[AnyCase],
    *,
    n_jobs: int = 1,
    stage: str,
    progress: Progress | None = None,
) -> Iterator[tuple[AnyCase, Result | Failure]]:
    """Yield each case, in order, with what ``work`` made of it or why it failed.

    With a negative ``n_jobs``, local workers start only once the cases prove slow enough to repay that.
    """
    outcomes = _outcomes(partial(_attempt, work), cases, n_jobs)
    return track(zip(cases, outcomes, strict=True), stage, len(cases), progress)


def _attempt(work: Callable[[AnyCase], Result], case: AnyCase) -> Result | Failure:
    if case.problem:
        return Failure.of(case, case.problem)
    try:
        return work(case)
    except InputError as error:
        return Failure.of(case, str(error))
    except Exception as error:
        return Failure.of(case, f"Unexpected {type(error).__name__}: {error}")


def _outcomes(
    attempt: Callable[[AnyCase], Result | Failure], cases: Sequence[AnyCase], n_jobs: int
) -> Iterator[Result | Failure]:
    done = 0
    if n_jobs < 0 and isinstance(get_active_backend()[0], LokyBackend):
        for outcome in _while_quick(attempt, cases):
            done += 1
            yield outcome
    suspect = False
    while done < len(cases):
        # Any running case may have caused a crash. Trying the next one alone finds the culprit in the end.
        batch = cases[done : done + 1] if suspect else cases[done:]
        try:
            for outcome in run_jobs(attempt, batch, n_jobs=n_jobs, stage=""):
                done += 1
                yield outcome
            suspect = False
        except BrokenProcessPool:
            if suspect:
                done += 1
                yield Failure.of(batch[0], _CRASHED)
            suspect = not suspect


def _while_quick(attempt: Callable[[AnyCase], Result], cases: Sequence[AnyCase]) -> Iterator[Result]:
    """Work in this process for as long as the rest seems too little to share out."""
    seconds: list[float] = []
    for case in cases:
        left = len(cases) - len(seconds)
        # The first case also pays for imports, so it says little unless it was very slow.
        timed = seconds[1:] or [first for first in seconds if first > _WORTH_WORKERS_SECONDS]
        if left > 1 and timed and left * sum(timed) / len(timed) > _WORTH_WORKERS_SECONDS:
            return
        start = time.perf_counter()
        outcome = attempt(case)
        seconds.append(time.perf_counter() - start)
        yield outcome
