import json
import os
import signal

import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config

import mcmo
from mcmo.base.records import encode
from support.studies import QUICK, quick, simulated_table


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_folds_and_permutations_on_a_cluster_equal_the_local_ones(client, tmp_path, run_mcmo):
    simulated_table(40).to_csv(tmp_path / "table.csv", index=False)
    words = ("evaluate", tmp_path / "table.csv", "--gene", "VHL", "--permutations", 5, "--json", *QUICK)
    local = run_mcmo(*words)
    remote = run_mcmo(*words, "--jobs", -1, "--scheduler", client.scheduler.address)
    assert json.loads(remote.out) == json.loads(local.out)
    assert tasks_run(client) > 1


def test_killing_a_worker_changes_no_result(client):
    victim = min(client.run(os.getpid).values())

    def kill_one(stage, done, _):
        if stage.startswith("Validating") and done == 3:
            os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))

    with parallel_config(backend="dask", client=client):
        remote = mcmo.evaluate(simulated_table(40), classifier=quick(n_jobs=-1), progress=kill_one)
    local = mcmo.evaluate(simulated_table(40), classifier=quick())
    assert encode(remote.evaluations) == encode(local.evaluations)
    assert victim not in client.run(os.getpid).values()
