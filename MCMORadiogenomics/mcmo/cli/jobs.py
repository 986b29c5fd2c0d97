"""Where parallel work runs: on local cores or on a Dask cluster."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from mcmo.base import InputError


def add_job_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=int, default=-1, metavar="N", help="processes to use (default: one per core)"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")


@contextmanager
def workers(arguments: Namespace) -> Iterator[int]:
    """Select joblib's backend for the block, and yield the ``n_jobs`` to pass on."""
    if arguments.jobs == 0:
        raise InputError("--jobs must be 1 or more, or -1 for one per core.")
    if not arguments.scheduler:
        yield arguments.jobs
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask. Install it with: pip install "dask[distributed]"'
        ) from error
    from joblib import parallel_config

    try:
        client = Client(arguments.scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {arguments.scheduler}: {error}") from error
    with client, parallel_config(backend="dask"):
        yield arguments.jobs
