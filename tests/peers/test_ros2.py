"""truekeel-ros2 against Fast DDS, with messages made and read by rosbags."""

import json
import math
import os
import runpy
import signal
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore

rig = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "bench" / "ros2_rig.py"))
pytestmark = pytest.mark.skipif(bool(rig.missing()), reason=rig.missing())

BIN = rig.PROGRAM.parent
ROS = get_typestore(Stores.ROS2_JAZZY)
TWIST, STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"
IMU, RANGE, JOINTS = (f"sensor_msgs/msg/{name}" for name in ("Imu", "Range", "JointState"))
BOOL, EMPTY, STRING = (f"std_msgs/msg/{name}" for name in ("Bool", "Empty", "String"))
SENSORS = """
base = "asguard"
beams = [{ origin = [0, 0, 0.6], target = [0.8, 0] }]
arm = [{ joint = "swing", mass = 8, centre_of_mass = [0.6, 0, 0] }]
"""


def encode(kind, *fields):
    return bytes(ROS.serialize_cdr(ROS.types[kind](*fields), kind))


def vector(*values):
    return ROS.types["geometry_msgs/msg/Vector3"](*values)


def header(stamp=0):
    when = ROS.types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
    return ROS.types["std_msgs/msg/Header"](when, "base_link")


def imu(stamp, row):
    level, unknown = ROS.types["geometry_msgs/msg/Quaternion"](0, 0, 0, 1), np.zeros(9)
    gyro, accel = vector(*row[:3]), vector(*row[3:])
    return encode(IMU, header(stamp), level, unknown, gyro, unknown, accel, unknown)


def drive(scenario, seed, seconds, decide):
    """Runs the simulated rover, and gives its greatest tilt in degrees."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    tilt = 0
    with subprocess.Popen([BIN / "rover_probe", scenario, str(seed)], **pipes) as rover:
        for _ in range(round(seconds * 100)):
            stamp, *values = rover.stdout.readline().split()
            values = list(map(float, values))
            tilt = max(tilt, math.degrees(values[8]))
            command = decide(int(stamp), values[:6], values[6:8])
            if command is None or tilt > 80:
                break
            print(*command, file=rover.stdin, flush=True)
    return tilt


@pytest.fixture(scope="module")
def guards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    rows = ["time,wx,wy,wz,ax,ay,az"]

    def log(stamp, row, wanted):
        rows.append(",".join(map(str, [stamp / 1e9, *row])))
        return wanted

    drive("nominal", 1, 20, log)
    (folder / "nominal.csv").write_text("\n".join(rows))
    (folder / "sensors.toml").write_text(SENSORS)
    # A busy machine may stall the test for longer than a real IMU would be allowed.
    quick = ["network.units=8", "training.steps=20", "guard.faults.silence=1"]
    quick = [word for each in [*quick, "guard.faults.other_silence=1"] for word in ("--set", each)]
    for name, vehicle in (("plain", "asguard"), ("sensors", "sensors.toml")):
        train = [BIN / "truekeel", "train", "nominal.csv", "--vehicle", vehicle, "--out", name]
        subprocess.run([*train, *quick], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def net(tmp_path):
    with rig.network(tmp_path) as opened:
        yield opened


class Robot(rig.Peer):
    """The rest of a robot: an IMU, a planner, a base and an operator."""

    def __init__(self, net, delivery="reliable", kinds=(TWIST, TWIST), prefix="", **more):
        endpoints = {
            "imu": ("pub", f"{prefix}/imu/data", IMU, delivery),
            "planner": ("pub", f"{prefix}/cmd_vel_in", kinds[0], delivery),
            "base": ("sub", f"{prefix}/cmd_vel", kinds[1], delivery),
            "lock": ("sub", f"{prefix}/guard/lock", BOOL, "reliable"),
            "verdict": ("sub", f"{prefix}/guard/verdict", STRING, "reliable"),
            "reset": ("pub", f"{prefix}/guard/reset", EMPTY, "reliable"),
            "recover": ("pub", f"{prefix}/guard/recover", EMPTY, "reliable"),
        } | more
        super().__init__(net, **{name: each for name, each in endpoints.items() if each})
        self.stamp = 10**18
        self.roll = 0

    def read(self, name, index=-1):
        return ROS.deserialize_cdr(self.got[name][index][1], self.endpoints[name][2])

    def velocity(self, index=-1):
        if not self.got["base"]:
            return 0, 0
        twist = getattr(self.read("base", index), "twist", self.read("base", index))
        return twist.linear.x, twist.angular.z

    def verdict(self):
        return json.loads(self.read("verdict").data) if self.got["verdict"] else {"reason": ""}

    def command(self, forward, turn=0, age_s=0):
        fields = vector(forward, 0, 0), vector(0, 0, turn)
        kind = self.endpoints["planner"][2]
        fields = fields if kind == TWIST else (header(), ROS.types[TWIST](*fields))
        self.send("planner", encode(kind, *fields), age_s)

    def sample(self, roll_rate=0):
        self.stamp += 10**7
        self.roll += roll_rate / 100
        shake = math.sin(self.stamp % 10**9) / 5
        up = [shake, 9.81 * math.sin(self.roll), 9.81 * math.cos(self.roll)]
        return imu(self.stamp, [roll_rate, 0, 0, *up])

    def until(self, condition, forward=0.5, roll_rate=0, also=lambda: None):
        def cycle():
            also()
            self.send("imu", self.sample(roll_rate))
            if forward is not None:
                self.command(forward)
            return condition()

        rig.wait_for(cycle)

    def get_going(self, **options):
        self.until(lambda: self.velocity()[0] == 0.5, **options)

    def stays_stopped(self, **options):
        self.until(lambda: self.velocity() == (0, 0), **options)
        first = len(self.got["base"])
        self.until(lambda: len(self.got["base"]) > first + 15, **options)
        assert {self.velocity(i) for i in range(first, len(self.got["base"]))} == {(0, 0)}


def recorded_stops(path):
    lines = [line.split(" ", 2) for line in path.read_text().splitlines()[1:]]
    stops = [line for line in lines if line[1] == "verdict" and line[2].startswith("stop")]
    return [(int(stamp), text.removeprefix("stop: ")) for stamp, _, text in stops]


@pytest.mark.parametrize(
    ("delivery", "kinds"), [("best_effort", (TWIST, STAMPED)), ("reliable", (STAMPED, TWIST))]
)
def test_saves_the_simulated_rover_and_replays_alike(net, guards, cli, delivery, kinds):
    seed = 1
    assert drive("side-slope", seed, 40, lambda stamp, row, wanted: wanted) > 80

    stamped = "--stamped-input" if kinds[0] == STAMPED else "--stamped-output"
    options = [stamped, "--record", "run.calls", "--namespace", "rover"]
    guard = net.start(rig.PROGRAM, guards / "plain", *options, ROS_DOMAIN_ID="7")
    robot = Robot(net, delivery, kinds, "/rover", domain=7)
    robot.connect()
    state = SimpleNamespace(started=time.monotonic(), held=0)

    def through_dds(stamp, row, wanted):
        robot.send("imu", imu(10**18 + stamp, row))
        robot.command(*wanted)
        state.started = max(state.started + 0.01, time.monotonic() + 0.005)
        time.sleep(max(0, state.started - time.monotonic()))
        state.held += robot.verdict()["reason"].startswith("tipping") and robot.read("lock").data
        return robot.velocity() if state.held < 300 else None

    assert 25 < drive("side-slope", seed, 90, through_dds) < 60
    assert state.held == 300
    assert robot.velocity() == (0, 0)

    guard.terminate()
    assert guard.wait() == 0
    live = recorded_stops(net.folder / "run.calls")
    replayed = cli.json("detect", "run.calls", "--guard", guards / "plain")["stops"]
    assert [(stop["time_ns"], stop["reason"]) for stop in replayed] == live
    assert live[-1][1] in ("tipping left", "tipping right")


def test_latches_recovers_and_resets(net, guards):
    net.start(rig.PROGRAM, guards / "plain")
    robot = Robot(net)
    robot.connect()
    robot.get_going()
    assert not robot.read("lock").data
    robot.until(lambda: robot.roll > 0.8, roll_rate=1)
    robot.stays_stopped()
    assert robot.verdict()["reason"] == "tipping right"
    assert robot.read("lock").data

    robot.send("recover", encode(EMPTY, 0))
    robot.until(lambda: robot.velocity()[0] == -0.15, forward=-1)
    robot.stays_stopped()
    robot.until(lambda: robot.roll < 0, roll_rate=-1)
    robot.stays_stopped()
    robot.stays_stopped(forward=None)
    robot.send("reset", encode(EMPTY, 0))
    robot.stays_stopped(forward=None)
    robot.get_going()


def test_stops_on_lost_late_and_corrupt_messages(net, guards):
    guard = net.start(rig.PROGRAM, guards / "plain")
    robot = Robot(net, "best_effort")
    robot.connect()
    robot.get_going()

    def mangle():
        message = robot.sample()
        for each in (message, message, message[:100], b"\xff" * 64):
            robot.send("imu", each)
        robot.send("planner", rig.twist_bytes(9)[:20])
        robot.sample()

    end = robot.stamp + 2 * 10**9
    robot.until(lambda: robot.stamp > end, also=mangle)
    assert robot.verdict()["level"] == "clear"
    assert max(robot.velocity(i)[0] for i in range(len(robot.got["base"]))) == 0.5

    robot.stays_stopped(forward=math.nan)
    robot.get_going()
    robot.stays_stopped(forward=None, also=lambda: robot.command(0.7, age_s=3))
    robot.get_going()

    def late_imu():
        robot.send("imu", robot.sample(), age_s=3)
        robot.command(0.5)
        return robot.verdict()["reason"] == "IMU silent"

    rig.wait_for(late_imu)
    robot.stays_stopped()

    robot.send("reset", encode(EMPTY, 0))
    robot.get_going()
    guard.send_signal(signal.SIGSTOP)
    robot.command(0.9)
    time.sleep(0.7)
    guard.send_signal(signal.SIGCONT)
    robot.stays_stopped(forward=None)
    assert 0.9 not in {robot.velocity(i)[0] for i in range(len(robot.got["base"]))}


def test_either_side_may_be_killed_and_restarted(net, guards):
    guard = net.start(rig.PROGRAM, guards / "plain")
    robot = Robot(net)
    robot.connect()
    robot.get_going()
    robot.until(lambda: robot.roll > 0.8, roll_rate=1)
    robot.stays_stopped()
    guard.kill()
    since = len(robot.got["base"])
    guard = net.start(rig.PROGRAM, guards / "plain")
    robot.connect(times=2)
    heard = len(robot.got["verdict"])
    robot.until(
        lambda: len(robot.got["verdict"]) > heard and robot.verdict()["reason"] == "tipping right"
    )
    assert {robot.velocity(i) for i in range(since, len(robot.got["base"]))} == {(0, 0)}

    robot.until(lambda: robot.roll < 0, roll_rate=-1)
    robot.stays_stopped()
    robot.send("reset", encode(EMPTY, 0))
    robot.get_going()
    robot.process.kill()
    time.sleep(1.2)
    robot = Robot(net)
    robot.connect()
    robot.stays_stopped()
    assert robot.verdict()["reason"] == "IMU silent"

    # DDS may lose what is written in the moment after a match.
    robot.get_going(also=lambda: robot.send("reset", encode(EMPTY, 0)))
    guard.send_signal(signal.SIGINT)
    assert guard.wait() == 0
    rig.wait_for(lambda: robot.velocity() == (0, 0) and robot.read("lock").data)


def test_reads_ranges_and_joints(net, guards):
    net.start(rig.PROGRAM, guards / "sensors", "--ranges", "down", "--joints", "joint_states")
    robot = Robot(
        net,
        beam=("pub", "/down", RANGE, "reliable"),
        arm=("pub", "/joint_states", JOINTS, "reliable"),
    )
    robot.connect()

    def sensors(distance, angle):
        none = np.zeros(0)
        joints = encode(JOINTS, header(), ["wheel", "swing"], np.array([5.0, angle]), none, none)
        beam = encode(RANGE, header(), 0, 0.1, 0.05, 4.0, distance, 0.0)
        return lambda: (robot.send("beam", beam), robot.send("arm", joints))

    robot.get_going(also=sensors(1, 0))
    robot.stays_stopped(also=sensors(math.inf, 0))
    assert robot.verdict()["reason"] == "drop ahead"
    robot.stays_stopped(also=sensors(1, 0))
    robot.send("reset", encode(EMPTY, 0))
    robot.get_going(also=sensors(1, 0))
    robot.stays_stopped(also=sensors(1, math.pi / 2))
    assert robot.verdict()["reason"] == "tipping left"


def test_drives_without_the_guards_sensors_only_when_told_to(net, guards):
    for given, missing in ((["--joints", "arm"], "--ranges"), (["--ranges", "down"], "--joints")):
        assert net.start(rig.PROGRAM, guards / "sensors", *given).wait() == 2
        assert f"without {missing}" in (net.folder / "errors.txt").read_text()
    net.start(rig.PROGRAM, guards / "sensors", "--allow-missing-sensors")
    robot = Robot(net)
    robot.connect()
    robot.get_going()


@pytest.mark.skipif("RCLPY_PYTHON" not in os.environ, reason="RCLPY_PYTHON is not set")
def test_works_with_a_real_ros_node(net, guards):
    net.start(rig.PROGRAM, guards / "plain", "--stamped-output")
    robot = net.start(
        os.environ["RCLPY_PYTHON"],
        Path(__file__).with_name("rclpy_robot.py"),
        ROS_LOG_DIR=str(net.folder),
    )
    assert robot.wait() == 0, (net.folder / "errors.txt").read_text()
    heard = json.load(robot.stdout)
    assert (heard["speed"], heard["lock"], heard["verdict"]["reason"]) == (0, True, "tipping right")
    assert "type hash" not in (net.folder / "errors.txt").read_text()


def test_shadow_only_watches(net, guards):
    guard = net.start(rig.PROGRAM, guards / "plain", "--shadow", "--record", "run.calls")
    robot = Robot(net)
    robot.until(lambda: robot.verdict().get("level") == "clear")
    robot.until(lambda: robot.verdict()["level"] == "stop", roll_rate=1)
    guard.terminate()
    guard.wait()
    assert not robot.matches["base"] and not robot.matches["lock"]
    assert recorded_stops(net.folder / "run.calls")[-1][1] == "tipping right"


def test_warns_of_bad_wiring_and_listens_on_loopback_only(net, guards):
    guard = net.start(rig.PROGRAM, guards / "plain")
    Robot(net, kinds=(STAMPED, STAMPED))
    rig.Peer(net, bypass=("pub", "/cmd_vel", TWIST, "reliable"))
    expected = ("nothing heard on /imu/data", "--stamped-input", "--stamped-output", "bypasses")
    rig.wait_for(lambda: all(text in (net.folder / "errors.txt").read_text() for text in expected))
    sockets = net.start("ss", "-Hnap", "--udp", "--tcp").stdout.readlines()
    ours = [line.split()[4] for line in sockets if f"pid={guard.pid}," in line]
    assert ours
    assert all("%lo:" in address for address in ours)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--input", "/cmd_vel"], "bypass"),
        (["--imu", "imu data"], "ROS name"),
        (["--ranges", "down"], "0 beams"),
        (["--with", "tlit"], "tilt"),
        (["--domain", "233"], "232"),
    ],
)
def test_refuses_bad_options(net, guards, options, words):
    assert net.start(rig.PROGRAM, guards / "plain", *options).wait() == 2
    assert words in (net.folder / "errors.txt").read_text()
    assert not (net.folder / "out").exists()
