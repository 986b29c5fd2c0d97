import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    # A file's bytes can hold the time, and parallel workers must agree on each test's name.
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which is not part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("MCMO_TEST_DATA", default)).resolve()
    if not (folder / "SOURCES.md").exists():
        stop = pytest.fail if os.environ.get("MCMO_REQUIRE_DATA") else pytest.skip
        stop(f"No real test data in {folder}. Point MCMO_TEST_DATA at it.")
    return folder


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run_mcmo(capsys):
    """Run the command line in this process."""
    from mcmo.cli.main import main

    def run(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        return Finished(status, *capsys.readouterr())

    return run
