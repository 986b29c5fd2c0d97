import os
import random
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from mcmo.base.errors import InputError
from mcmo.cohort import running
from mcmo.cohort.cases import Case
from mcmo.cohort.extraction import extract_cohort
from mcmo.cohort.running import Failure, run_cases
from support.cohorts import read_rows, small_cohort, write_rows


def outcomes(work, ids, n_jobs):
    cases = [Case(case_id, Path(), Path()) for case_id in ids]
    return [outcome for _, outcome in run_cases(work, cases, n_jobs=n_jobs, stage="Testing")]


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """Sixty cases, and the table that one undisturbed job gives."""
    folder = tmp_path_factory.mktemp("cohort")
    rows = read_rows(small_cohort(folder, 6))
    path = write_rows(folder / "cohort.csv", [rows[n % 6] | {"case_id": f"P{n}"} for n in range(60)])
    return path, extract_cohort(path, folder / "expected.csv").path.read_bytes()


def test_a_refusal_or_a_bug_in_one_case_stops_no_other():
    def work(case):
        if case.case_id == "refused":
            raise InputError("Too small.")
        return 1 / int(case.case_id)

    assert outcomes(work, ["refused", "0", "2"], n_jobs=1) == [
        Failure("refused", "Too small."),
        Failure("0", "Unexpected ZeroDivisionError: division by zero"),
        0.5,
    ]


def test_a_case_that_crashes_its_worker_fails_alone():
    first, crashed, last = outcomes(lambda c: os._exit(1) if c.case_id == "b" else c.case_id, "abc", n_jobs=2)
    assert (first, crashed.case_id, last) == ("a", "b", "c")
    assert "crashed" in crashed.reason


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core has no use for workers")
def test_by_default_workers_start_only_when_they_would_pay(monkeypatch):
    monkeypatch.setattr(running, "_WORTH_WORKERS_SECONDS", float("inf"))
    assert set(outcomes(lambda _: os.getpid(), "abcd", n_jobs=-1)) == {os.getpid()}
    monkeypatch.setattr(running, "_WORTH_WORKERS_SECONDS", 0.0)
    assert os.getpid() not in outcomes(lambda _: os.getpid(), "abcd", n_jobs=-1)[2:]


def test_two_jobs_write_the_table_that_one_does(cohort, tmp_path):
    path, expected = cohort
    assert extract_cohort(path, tmp_path / "features.csv", n_jobs=2).path.read_bytes() == expected


def test_kills_at_random_moments_leave_no_worker_and_the_run_resumes(cohort, tmp_path):
    (path, expected), table, chance = cohort, tmp_path / "features.csv", random.Random(0)
    command = [sys.executable, "-m", "mcmo", "extract", "--cohort", path, "-o", table, "--progress", "lines"]
    for jobs, cases_done in [("2", 8), ("1", 30), ("1", 60)]:
        with subprocess.Popen([*command, "--jobs", jobs], stderr=subprocess.PIPE, text=True) as run:
            next(line for line in run.stderr if f'"done": {cases_done},' in line)
            workers = psutil.Process(run.pid).children(recursive=True)
            time.sleep(chance.uniform(0, 0.02))
            run.kill()
        assert not _still_running(workers)
        assert not table.exists() or table.read_bytes() == expected
    assert extract_cohort(path, table).reused == 60
    assert table.read_bytes() == expected
    assert list(tmp_path.iterdir()) == [table]


def _still_running(processes, seconds=20):
    def runs(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + seconds
    while (alive := list(filter(runs, processes))) and time.monotonic() < deadline:
        time.sleep(0.1)
    for process in alive:
        process.kill()
    return alive


def test_a_dask_cluster_writes_the_same_table_even_when_a_worker_is_killed(
    cohort, tmp_path, run_mcmo, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    (path, expected), table = cohort, tmp_path / "features.csv"
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options, local_directory=tmp_path) as cluster:
        command = ["extract", "--cohort", path, "-o", table, "--scheduler", cluster.scheduler_address]
        assert run_mcmo(*command).status == 0
        assert table.read_bytes() == expected
        assert cluster.scheduler.n_tasks > 0
        table.unlink()

        victim = psutil.Process(cluster.workers[0].pid)
        monkeypatch.setattr(
            "mcmo.cli.commands.extract.progress_from",
            lambda _: lambda stage, done, total: done == 5 and victim.kill(),
        )
        assert run_mcmo(*command).status == 0
        assert not _still_running([victim])
    assert table.read_bytes() == expected
