"""The guard on a long log, and truekeel-ros2 from an IMU message to the stop command."""

import bisect
import math
import random
import re
import statistics
import struct
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import ros2_rig as rig
from harness import Row, run


def write_log(path: Path, seconds: int) -> Path:
    noise = random.Random(0)
    rows = [
        ",".join(f"{noise.gauss(mean, 0.05):.4f}" for mean in (0, 0, 0, 0, 0, 9.81))
        for _ in range(5000)
    ]
    with path.open("w") as log:
        log.write("time,wx,wy,wz,ax,ay,az\n")
        log.writelines(f"{i / 100:.2f},{rows[i % len(rows)]}\n" for i in range(seconds * 100))
    return path


def train(folder: Path, *options: str) -> Path:
    log = write_log(folder / "nominal.csv", 60)
    run("truekeel", "train", log, "--out", folder / "guard", "--set", "training.steps=20", *options)
    return folder / "guard"


def replay() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        guard = train(folder)
        for hours in (1, 10):
            log = write_log(folder / "long.csv", hours * 3600)
            done = run("truekeel", "detect", log, "--guard", guard, "--out", folder)
            yield Row(f"detect-{hours}h", done.cpu_s / hours, "s/h", peak_mb=done.peak_mb)
        yield Row("detect-10h-memory", done.peak_mb, "MB", limit=100)


class Rover(rig.Peer):
    def __init__(self, net: rig.Network) -> None:
        twist = "geometry_msgs/msg/Twist"
        super().__init__(
            net,
            imu=("pub", "/imu/data", "sensor_msgs/msg/Imu", "best_effort"),
            planner=("pub", "/cmd_vel_in", twist, "reliable"),
            base=("sub", "/cmd_vel", twist, "reliable"),
            reset=("pub", "/guard/reset", "std_msgs/msg/Empty", "reliable"),
        )
        self.samples = 0
        self.roll = 0.0

    def sense(self, roll_rate: float = 0) -> None:
        self.samples += 1
        self.roll += roll_rate / 100
        accel = (self.samples % 3 / 100, 9.81 * math.sin(self.roll), 9.81 * math.cos(self.roll))
        self.send("imu", rig.imu_bytes(self.samples * 10**7, (roll_rate, 0, 0), accel))

    def moving(self) -> bool:
        return bool(self.got["base"] and struct.unpack_from("<d", self.got["base"][-1][1], 4)[0])

    def drive(self, samples: int) -> None:
        """Waits for the answer to a last command, so that no queue overflows."""
        for _ in range(samples):
            self.sense()
        answers = len(self.got["base"])
        self.send("planner", rig.twist_bytes(0.1))
        rig.wait_for(lambda: len(self.got["base"]) > answers)

    def tip_and_recover(self) -> None:
        while not self.moving():
            self.send("reset", b"\0\1\0\0\0\0\0\0")
            self.drive(50)
        while self.roll < 1:
            self.sense(roll_rate=1.9)
            time.sleep(0.002)
        while self.roll > 0:
            self.sense(roll_rate=-1.9)
        self.drive(50)

    def latencies_ms(self, recording: Path) -> list[float]:
        """From writing each sample that the recording blames for a stop, to the next zero read."""
        stamps = re.findall(r"^(\d+) verdict stop: tipping", recording.read_text(), re.MULTILINE)
        zeros = [at for at, message in self.got["base"] if not any(message[4:12])]
        causes = [self.sent["imu"][int(stamp) // 10**7 - 1] for stamp in stamps]
        return [(zeros[bisect.bisect(zeros, cause)] - cause) / 1e6 for cause in causes]


def resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 2**20


def ros2() -> Iterator[Row]:
    if rig.missing():
        print(f"ros2: skipped; {rig.missing()}")
        return
    with tempfile.TemporaryDirectory() as name, rig.network(Path(name)) as net:
        guard_file = train(Path(name), "--vehicle", "husky")
        guard = net.start(rig.PROGRAM, guard_file, "--record", "run.calls")
        rover = Rover(net)
        rover.connect()
        for _ in range(500):
            rover.tip_and_recover()
        latencies = rover.latencies_ms(Path(name) / "run.calls")
        note = (
            f"{len(latencies)} stops through Fast DDS; median {statistics.median(latencies):.2f} ms"
        )
        p99 = statistics.quantiles(latencies, n=100)[-1]
        yield Row("ros2-stop-latency-p99", p99, "ms", limit=1, note=note)
        before = resident_mb(guard.pid)
        for _ in range(360_000 // 50):
            rover.drive(50)
        after = resident_mb(guard.pid)
        yield Row("ros2-growth-in-an-hour", after - before, "MB", limit=1, peak_mb=after)


BENCHMARKS = {"detect": replay, "ros2": ros2}
