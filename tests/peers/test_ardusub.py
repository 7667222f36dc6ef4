import csv
import json
import math
import resource
import signal
import socket
import struct
import time

import numpy as np
import pytest
from pymavlink import mavutil

from .stand_in_ardusub import (
    DEPTH_HOLD,
    DIRECTIONS,
    HOLDING,
    NEUTRAL,
    PATIENCE_S,
    READY,
    WAITING,
    Autopilot,
    Companion,
    Physics,
    pulses,
)

WIRING = ("--set", f"motor_directions={DIRECTIONS}")


@pytest.fixture
def physics(cli):
    started = []

    def start(*options):
        started.append(Physics(cli.path, *WIRING, "--set", "depth=3", *options))
        return started[-1]

    yield start
    for each in started:
        if each.process.returncode is None:
            each.stop()


@pytest.fixture
def companion(program, tmp_path):
    started = []

    def start(autopilot, *options, clock="autopilot"):
        recording = tmp_path / f"run{len(started)}.calls"
        path = program("truekeel-ardusub").path
        started.append(Companion(path, autopilot, recording, "--clock", clock, *options))
        return started[-1]

    yield start
    for each in started:
        each.stop()


def join(autopilot):
    """Speaks to a new companion until it answers, and then takes all its answers."""
    autopilot.send(autopilot.own.heartbeat_encode(12, 3, 0, 19, 4), reliably=True)
    autopilot.run_until(READY)


@pytest.fixture
def holding(physics, companion):
    def start(*options, mishap_chance=0):
        autopilot = Autopilot(physics("--set", "sea=tank", "--set", "sea.current=0.25", *options))
        autopilot.mishap_chance = mishap_chance
        program = companion(autopilot)
        join(autopilot)
        assert autopilot.overrides == []
        assert program.ask("hold") == "holding"
        autopilot.run(8)
        assert autopilot.channels != NEUTRAL
        return autopilot, program

    return start


def wait_for_neutral(autopilot):
    while autopilot.channels != NEUTRAL:
        autopilot.receive()


@pytest.mark.parametrize("mishap_chance", [0, 0.03])
def test_holds_station_and_its_recording_replays(holding, cli, tmp_path, mishap_chance):
    autopilot, program = holding(mishap_chance=mishap_chance)
    held = autopilot.state["position"]
    for _ in range(15):
        autopilot.run(1)
        assert math.dist(autopilot.state["position"], held) < 0.12
    assert program.ask("nudge 0 0 0.5") == "nudged"
    autopilot.run(8)
    assert autopilot.state["position"][2] == pytest.approx(held[2] + 0.5, abs=0.05)

    program.process.stdin.write("release\n")
    program.process.stdin.flush()
    autopilot.run_until(READY)
    autopilot.run(1)
    assert autopilot.channels == NEUTRAL
    assert "released: as ordered" in autopilot.texts
    assert set(autopilot.commands) == {511}

    program.stop()
    result = cli.json("navigate", "run0.calls", "--out", "track.csv", "--samples", "samples.csv")
    assert result["decisions"] > 600
    assert result["differing_decisions"] == 0
    with (tmp_path / "track.csv").open() as file:
        replayed = [[int(row[f"rc{i}"]) for i in range(1, 7)] for row in csv.DictReader(file)]
    assert all(channels in replayed for channels in autopilot.overrides)
    again = cli.json("navigate", "samples.csv", "--vehicle", "bluerov2-heavy", "--out", "b.csv")
    assert math.dist(again["end_m"], result["end_m"]) < 0.3

    lines = (tmp_path / "run0.calls").read_text().splitlines(keepends=True)
    (tmp_path / "edited.calls").write_text("".join(x for x in lines if " order nudge" not in x))
    edited = cli.json("navigate", "edited.calls", "--out", "c.csv", "--samples", "sent.csv")
    assert edited["differing_decisions"] > 0
    assert (tmp_path / "sent.csv").read_bytes() == (tmp_path / "samples.csv").read_bytes()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_companion_leaves_neutral_and_the_next_waits(holding, companion, how):
    autopilot, program = holding()
    program.process.send_signal(how)
    wait_for_neutral(autopilot)
    program.stop()

    companion(autopilot)
    join(autopilot)
    autopilot.run(2)
    assert autopilot.channels == NEUTRAL


def test_a_companion_that_hangs_leaves_neutral(physics, companion):
    """On the steady clock, so it is tried until the machine is quiet enough for a hold to begin."""
    autopilot = Autopilot(physics("--set", "sea=tide"))
    program = companion(autopilot, clock="steady")
    deadline = time.monotonic() + PATIENCE_S
    while autopilot.channels == NEUTRAL:
        assert time.monotonic() < deadline, autopilot.texts
        autopilot.armed, autopilot.mode = True, 19
        autopilot.run(0.05)
        if autopilot.companion_state == READY:
            program.ask("hold")
    program.process.send_signal(signal.SIGSTOP)
    wait_for_neutral(autopilot)
    program.process.send_signal(signal.SIGCONT)
    while not any(text.startswith("released") for text in autopilot.texts):
        autopilot.receive()
    assert autopilot.channels == NEUTRAL


def test_does_not_resume_after_the_autopilot_restarts(holding):
    autopilot, _ = holding()
    autopilot.reboot()
    autopilot.run_until(WAITING)
    autopilot.armed = True
    autopilot.run_until(READY)
    autopilot.run(2)
    assert autopilot.channels == NEUTRAL


def test_releases_when_the_topside_stops(holding):
    autopilot, _ = holding()
    autopilot.has_topside = False
    autopilot.run(3.2)
    assert autopilot.channels == NEUTRAL
    assert "released: no heartbeat from the topside" in autopilot.texts


def test_hands_over_to_depth_hold_when_lock_stays_lost(holding):
    autopilot, _ = holding("--set", "faults.lock_lost_at=[20]", "--set", "faults.lock_lost_for=99")
    autopilot.run(30 - autopilot.state["timestamp"])
    assert autopilot.companion_state == HOLDING
    assert "DVL lock lost; bridging" in autopilot.texts
    autopilot.run(6)
    assert (autopilot.mode, autopilot.channels) == (DEPTH_HOLD, NEUTRAL)


def test_a_full_disk_ends_the_recording_but_not_the_hold(holding):
    autopilot, program = holding()
    resource.prlimit(program.process.pid, resource.RLIMIT_FSIZE, (1, 1))
    autopilot.run(2)
    assert program.ask("status") == "engaged"
    assert any("recording cannot go on" in line for line in program.process.stdout)


def test_joint_states_reach_the_feed_forward(physics, companion, cli, tmp_path):
    autopilot = Autopilot(physics("--set", "vehicle.arm=reach-alpha-5"))
    program = companion(autopilot, "--set", "vehicle.arm=reach-alpha-5")
    join(autopilot)
    program.ask("hold")
    autopilot.run(2)
    assert program.ask("joints 0 2 2 0\nstatus") == "engaged"
    autopilot.run(1)
    program.stop()
    assert cli.json("navigate", "run0.calls")["differing_decisions"] == 0
    lines = (tmp_path / "run0.calls").read_text().splitlines(keepends=True)
    (tmp_path / "stowed.calls").write_text("".join(x for x in lines if " order joints" not in x))
    assert cli.json("navigate", "stowed.calls")["differing_decisions"] > 5


def test_shadow_never_commands(physics, companion):
    autopilot = Autopilot(physics())
    program = companion(autopilot, "--shadow")
    join(autopilot)
    assert program.ask("hold") == "shadow: holding"
    autopilot.run(3)
    assert autopilot.companion_state == HOLDING
    assert autopilot.overrides == []


def test_bad_options_are_refused_before_anything_is_recorded(program):
    refuses = program("truekeel-ardusub").refuses
    here = ("--listen", "0", "--dvl", "1")
    assert "thruster" in refuses("sy-ii", *here)
    assert "dvl" in refuses("bluerov2", "--listen", "0")
    assert "--with" in refuses("bluerov2", *here, "--with", "magic")
    assert "hold_button" in refuses("bluerov2", *here, "--set", "hold_buton=1")


def test_sitl_keeps_lock_step_through_resends_and_restarts(physics):
    sitl = physics()
    ahead = pulses([1500, 1500, 1500, 1500, 1700, 1500])
    replies = [sitl.exchange(frame, ahead, rate=400) for frame in range(400)]
    assert replies[0][:1] + replies[0][-1:] == b"\n\n"
    assert b" " not in replies[0]
    assert json.loads(replies[0])["imu"]["accel_body"] == pytest.approx([0, 0, -9.8], abs=0.15)
    state = json.loads(replies[-1])
    assert state["timestamp"] == pytest.approx(1)
    assert state["velocity"][0] > 0.2 > abs(state["velocity"][1])

    sitl.send(b"junk")
    sitl.send(struct.pack("<HHI16H", 1, 400, 400, *[1500] * 16))
    assert sitl.exchange(399, ahead) == replies[-1]
    assert sitl.exchange(397, ahead) == replies[-1]
    later = json.loads(sitl.exchange(400, ahead, rate=100, channels=32))
    assert later["timestamp"] == pytest.approx(1.01)
    assert [sitl.exchange(frame, ahead, rate=400) for frame in range(50)] == replies[:50]
    summary = json.loads(sitl.stop())
    assert (summary["frames"], summary["restarts"]) == (451, 1)


def test_sitl_plays_a_dvl(physics):
    sitl = physics()
    with socket.create_connection(("127.0.0.1", sitl.dvl_port), PATIENCE_S) as dvl:
        for frame in range(40):
            sitl.exchange(frame, pulses([1500, 1500, 1700, 1500, 1500, 1500]))
        lines = dvl.makefile()
        report = [json.loads(lines.readline()) for _ in range(4)][-1]
    assert report["velocity_valid"]
    assert report["vz"] < -0.1
    assert report["time_of_transmission"] - report["time_of_validity"] == 100_000


def test_the_mixer_reproduces_a_real_vehicles_pulses(program, data):
    log = mavutil.mavlink_connection(str(data / "formats/ardusub_logs/small.tlog"))
    messages = list(iter(log.recv_msg, None))
    log.close()
    parameters = {m.param_id: m.param_value for m in messages if m.get_type() == "PARAM_VALUE"}
    directions = [parameters[f"MOT_{i}_DIRECTION"] for i in range(1, 9)]
    # The autopilot reports its outputs and then, in the same cycle, its inputs.
    reports = [m for m in messages if m.get_type() in ("SERVO_OUTPUT_RAW", "RC_CHANNELS")]
    inputs = np.array([[getattr(m, f"chan{i}_raw") for i in range(1, 7)] for m in reports[1::2]])
    real = np.array([[getattr(m, f"servo{i}_raw") for i in range(1, 9)] for m in reports[::2]])
    running = (real != 1500).any(axis=1)
    text = " ".join(map(str, [*directions, *inputs[running].ravel()]))
    ours = np.loadtxt(program("mixer_probe")(input=text).stdout.splitlines())
    assert running.sum() > 25
    assert np.abs(real[running] - 1500).max() > 200
    assert np.abs(ours - real[running]).max() <= 2
