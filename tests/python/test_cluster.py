import os
import signal

import distributed
import pytest

import truekeel

CAMPAIGN = {
    "scenario": "zigzag",
    "with": "pid",
    "seeds": "0:10",
    "vary": [{"key": "sea.current", "values": [0.1, 0.3, 0.5, -99]}],
}


@pytest.fixture(scope="module")
def cluster():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **options,
    ) as local:
        yield local


def test_results_equal_the_local_ones_though_a_worker_is_killed(cluster, tmp_path):
    victims = [next(iter(cluster.workers.values())).pid]

    def kill_midway(what, share):
        if share > 0.2 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    local = truekeel.campaign(CAMPAIGN, out=tmp_path / "local")
    remote = truekeel.campaign(
        CAMPAIGN, out=tmp_path / "dask", cluster=cluster.scheduler_address, progress=kill_midway
    )
    assert not victims
    assert (remote["runs"], remote["failed"]) == (local["runs"], local["failed"]) == (40, 10)
    assert (tmp_path / "dask/runs.csv").read_text() == (tmp_path / "local/runs.csv").read_text()


def test_a_controller_in_python_travels_to_the_workers(cluster, tmp_path):
    def make(scales):
        class Damper:
            def wrench(self, now):
                return scales.inertia * (now.error + 2 * now.error_rate) * (os.getpid() != here)

        return Damper()

    here = os.getpid()
    truekeel.add_controller("away", make)
    options = {"with_": "away", "seeds": "0:2", "set": {"duration": 20}, "out": tmp_path}
    errors = [
        truekeel.compare("helix", **options, cluster=where)["rows"][0]["metrics"]["tracking_rms_m"][
            "mean"
        ]
        for where in (cluster, None)
    ]
    assert errors[0] < errors[1] / 2
