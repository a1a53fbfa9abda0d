import math
import socket

import pytest

from hexsim.errors import InputError
from hextools import parallel
from hextools.parallel import map_jobs

JOBS = range(12)
ANSWERS = [math.factorial(job) for job in JOBS]


@pytest.mark.parametrize("workers", [1, 2])
def test_results_keep_the_order_of_the_jobs(workers):
    assert map_jobs(math.factorial, JOBS, "jobs", workers=workers) == ANSWERS


def test_a_job_that_raises_stops_the_run():
    with pytest.raises(ValueError, match="negative"):
        map_jobs(math.factorial, [1, -1, 2], "jobs", workers=2)


def test_ctrl_c_keeps_what_has_finished():
    def interrupted(job):
        if job == 3:
            raise KeyboardInterrupt
        return job

    assert map_jobs(interrupted, JOBS, "jobs", workers=1) == [0, 1, 2]


def test_a_cluster_gives_the_same_results():
    from distributed import LocalCluster

    loopback = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, **loopback) as cluster:
        address = cluster.scheduler_address
        assert map_jobs(math.factorial, JOBS, "jobs", scheduler=address) == ANSWERS


def test_a_missing_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address}: no Dask scheduler"):
            map_jobs(math.factorial, JOBS, "jobs", scheduler=address)
