import gc
import math
import os
import pickle
import signal
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import truekeel

SHORT = {"duration": 20}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Spring:
    def __init__(self, scales):
        frequency = 0.3 * scales.frequency
        self.kp, self.kd = scales.inertia * frequency**2, 2 * scales.inertia * frequency

    def wrench(self, now):
        return self.kp * now.error + self.kd * now.error_rate + now.feed_forward


class Idle:
    def __init__(self, scales):
        pass

    def wrench(self, now):
        return [0] * 6


def test_a_dictionary_gives_what_the_command_line_gives(cli):
    result = truekeel.simulate(
        {"base": "helix", "sea": "tide"}, set=SHORT | {"sea.current": np.float32(0.25)}
    )
    settings = ["--set", "sea=tide", "--set", "sea.current=0.25", "--set", "duration=20"]
    assert result["metrics"] == cli.json("simulate", "helix", *settings)["metrics"]
    assert result._repr_html_().startswith("<iframe")


def test_arrays_are_views_that_outlive_their_result():
    trace = truekeel.simulate("helix", set=SHORT, out="run").trace
    stream = trace[trace.keys()[0]]
    name = stream.keys()[1]
    column = stream[name]
    assert np.shares_memory(column, stream.values) and not column.flags.writeable
    assert stream.stamps.dtype == np.int64
    with pytest.raises(KeyError, match=name):
        stream["absent"]
    del trace, stream
    gc.collect()
    saved = np.genfromtxt("run/trace.csv", delimiter=",", names=True)[name]
    assert np.array_equal(column, saved[~np.isnan(saved)])


def test_a_result_survives_pickling():
    result = truekeel.simulate("helix", set=SHORT)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, str(copy), copy.trace.keys()) == (result, str(result), result.trace.keys())
    name = result.trace.keys()[-1]
    assert np.array_equal(copy.trace[name].values, result.trace[name].values)


def test_bad_input_is_a_value_error():
    with pytest.raises(ValueError, match="nearest is 'sea'"):
        truekeel.simulate("helix", set={"see": "tide"})
    with pytest.raises(truekeel.InputError, match="cannot be a setting"):
        truekeel.simulate("helix", set={"sea": object()})


def test_a_message_survives_bytes_that_are_not_utf8(tmp_path):
    (tmp_path / "imu.csv").write_bytes(
        b"time,wx,wy,wz,ax,ay,az\n0,0,0,0,0,0,9.8\n0.01,5\xb0,0,0,0,0,9.8\n"
    )
    with pytest.raises(truekeel.InputError, match=r"imu\.csv:3"):
        truekeel.read_log("imu.csv")


def test_ctrl_c_from_another_thread_stops_long_work():
    working = threading.Event()
    threading.Thread(target=lambda: working.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        campaign = {"scenario": "helix", "seeds": "0:800000"}
        truekeel.campaign(campaign, out="run", progress=lambda *_: working.set())


@pytest.mark.parametrize("command", [truekeel.simulate, truekeel.compare])
@pytest.mark.parametrize(
    ("scenario", "changes"),
    [
        ("helix", {"duration": 86400, "rate": 200}),
        ("tether-in-current", {"path.duration": 86400, "tether.segment_length": 0.05}),
        ("ramp-10", {"with": "none", "duration": 3600, "driver.speed": 0.001, "substeps": 40}),
    ],
)
def test_ctrl_c_acts_inside_one_long_run(command, scenario, changes):
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    started = time.process_time()
    with pytest.raises(KeyboardInterrupt):
        command(scenario, set=changes)
    assert time.process_time() - started < 5  # Each whole run takes minutes.


def test_controllers_in_python_are_compared_with_ours():
    truekeel.add_controller("spring", Spring)
    truekeel.add_controller("idle", Idle)
    rows = truekeel.compare(
        "helix", with_=["pid", "spring", "idle"], seeds=range(2), set=SHORT, jobs=2
    )["rows"]
    _, spring, idle = (row["metrics"]["tracking_rms_m"]["mean"] for row in rows[:3])
    assert spring < 0.3 < 1 < idle
    with pytest.raises(truekeel.InputError):
        truekeel.add_controller("pid", Spring)


def test_an_exception_in_a_controller_reaches_the_caller():
    truekeel.add_controller("broken", lambda scales: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        truekeel.simulate("helix", with_="broken")


def test_the_pilot_pushes_down_when_it_finds_itself_too_shallow():
    pilot = truekeel.Pilot("arm-hold", with_="pid")
    for now in range(0, 2 * 10**9, 5 * 10**7):
        pilot.push(truekeel.AttitudeSample(now, (0, 0, 0)))
        pilot.push(truekeel.DepthSample(now, 1))
        pilot.push(truekeel.DvlSample(now, np.zeros(3)))
        output = pilot.step(now)
    assert output.in_control and output.wrench[2] > 20
    assert pilot.estimate.position[2] == pytest.approx(1, abs=0.2)
    pilot.release()
    assert not pilot.step(2 * 10**9).thrusts.any()


class Lean:
    def score(self, now):
        return abs(now.roll)


def test_a_guard_stops_on_a_detector_in_python_and_latches():
    drives = [
        truekeel.simulate("nominal", with_="none", seed=seed, mcap=True, out=f"{seed}")
        for seed in range(3)
    ]
    quick = {"training.steps": 20, "network.units": 8}
    truekeel.train([drive["mcap"] for drive in drives], vehicle="asguard", set=quick, out="a.guard")
    truekeel.add_detector("lean", Lean, threshold=0.3)
    guard = truekeel.Guard("a.guard", with_="lean")
    noise = np.random.default_rng(0).normal(0, 0.003, (1000, 6))
    for i, wobble in enumerate(noise):
        roll, rate = (0, 0) if i < 400 else (0.001 * (i - 400), 0.1)
        accel = 9.81 * np.array([0, math.sin(roll), math.cos(roll)])
        guard.push(
            truekeel.ImuSample(i * 10**7, wobble[:3] + np.array([rate, 0, 0]), accel + wobble[3:])
        )
        if guard.step(i * 10**7).level == "stop":
            break
    assert roll == pytest.approx(0.3, abs=0.01)
    assert guard.scores["lean"] > 0.3
    assert guard.gate(truekeel.Velocity(forward=1)).forward == 0


def test_a_detector_with_no_score_does_not_pass_for_a_safe_one():
    def level_when_scoring(score):
        truekeel.add_detector("fixed", lambda: SimpleNamespace(score=lambda now: score), 1)
        guard = truekeel.Guard(Path(__file__).parents[1] / "guard/format-1.guard", with_="fixed")
        for i, wobble in enumerate(np.random.default_rng(0).normal(0, 0.003, (400, 6))):
            guard.push(truekeel.ImuSample(i * 10**7, wobble[:3], np.add(wobble[3:], (0, 0, 9.81))))
            verdict = guard.step(i * 10**7)
        return verdict.level

    assert level_when_scoring(-math.inf) == "clear"
    assert level_when_scoring(math.nan) == "stop"
    with pytest.raises(TypeError):
        level_when_scoring(None)
    with pytest.raises(truekeel.InputError, match="finite"):
        truekeel.add_detector("lean", Lean, threshold=math.nan)


def test_a_log_is_read_with_exact_stamps(data):
    imu = truekeel.read_log(data / "borealtc" / "ICE" / "imu_02.csv")["imu"]
    table = np.loadtxt(data / "borealtc" / "ICE" / "imu_02.csv", delimiter=",", skiprows=1)
    assert np.array_equal(imu.values, table[:, 1:])
    assert np.array_equal(imu.stamps, np.round(table[:, 0] * 1e9))
