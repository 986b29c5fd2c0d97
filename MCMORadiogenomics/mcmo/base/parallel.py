"""Parallel work. All of it goes through joblib, so a Dask cluster is only another backend."""

import multiprocessing
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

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

    parallel = Parallel(
        n_jobs, return_as="generator", initializer=_end_with, initargs=(os.getpid(),), **_array_sharing()
    )
    return track(parallel(delayed(work)(job) for job in jobs), stage, len(jobs), progress)


def one_thread() -> AbstractContextManager[object]:
    """Our matrices are too small to gain from threads, whose number would change the last digits."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _array_sharing() -> dict[str, Any]:
    """joblib shares large arrays through a temporary folder, and fails if that folder's name is not ASCII."""
    if os.environ.get("JOBLIB_TEMP_FOLDER", tempfile.gettempdir()).isascii():
        return {}
    return {"max_nbytes": None, "temp_folder": os.devnull}  # each job gets a copy instead


def _end_with(parent: int) -> None:
    """Run in each new local worker, which would otherwise outlive a killed program."""

    def watch() -> None:
        if os.name == "nt" and (process := multiprocessing.parent_process()):
            process.join()  # on Windows an orphan keeps its parent's id
        else:
            while os.getppid() == parent:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
