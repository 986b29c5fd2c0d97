import os
import subprocess
import sys

import pytest

SUM_ON_TWO_WORKERS = """
import numpy
from mcmo.base import run_jobs
print(*run_jobs(numpy.sum, [numpy.ones(500_000)] * 2, n_jobs=2, stage="Adding"))
"""


@pytest.mark.parametrize("variable", ["TMPDIR", "JOBLIB_TEMP_FOLDER"])
def test_workers_run_when_the_temporary_folder_is_not_ascii(tmp_path, variable):
    folder = tmp_path / "José 肾"
    folder.mkdir()
    environment = os.environ | {variable: str(folder)}
    finished = subprocess.run(
        [sys.executable, "-c", SUM_ON_TWO_WORKERS], env=environment, capture_output=True
    )
    assert (finished.stdout.split(), finished.stderr) == ([b"500000.0"] * 2, b"")
