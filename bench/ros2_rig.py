"""truekeel-ros2 and a Fast DDS peer in a network namespace of their own, for tests and timing."""

import contextlib
import os
import struct
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build" / "bin" / "truekeel-ros2"
UNSHARE = ["unshare", "--map-root-user", "--net"]


def missing() -> str:
    """Why the rig cannot run here; empty if it can."""
    if not PROGRAM.exists() or not Path("/usr/include/fastdds").exists():
        return "needs Cyclone DDS and Fast DDS: run tools/onboard.sh packages, then build again"
    done = subprocess.run([*UNSHARE, "ip", "link"], capture_output=True, check=False)
    return "" if done.returncode == 0 else "cannot make a network namespace"


def bridge_program() -> Path:
    """Built with the system's compiler, as the system's Fast DDS was."""
    source = ROOT / "tests" / "peers" / "fast_dds_bridge.cpp"
    program = PROGRAM.with_name(source.stem)
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        command = ["g++", "-O1", str(source), "-o", str(program), "-lfastrtps", "-lfastcdr"]
        subprocess.run(command, env={"PATH": "/usr/bin"}, check=True)
    return program


def wait_for(condition: Callable[[], object], seconds: float = 30) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.005)


def imu_bytes(stamp_ns: int, gyro: Sequence[float], accel: Sequence[float]) -> bytes:
    header = struct.pack("<iII4s", *divmod(stamp_ns, 10**9), 4, b"imu")
    return b"\0\1\0\0" + header + struct.pack("<104x3d72x3d72x", *gyro, *accel)


def twist_bytes(forward: float) -> bytes:
    return b"\0\1\0\0" + struct.pack("<d40x", forward)


class Network:
    """Nothing but loopback. Whatever was started in it ends with it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        hold = "ip link set lo up && echo && exec cat"
        self.processes = [self._open([*UNSHARE, "sh", "-c", hold])]
        assert self.processes[0].stdout and self.processes[0].stdout.readline()

    def _open(self, command: Sequence[object], **options: Any) -> "subprocess.Popen[str]":
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | options
        return subprocess.Popen(list(map(str, command)), cwd=self.folder, text=True, **pipes)

    def start(self, *command: object, **variables: str) -> "subprocess.Popen[str]":
        """Errors are appended to errors.txt."""
        enter = ["nsenter", "-t", self.processes[0].pid, "-U", "-n", "--preserve-credentials"]
        ours = ("ROS_", "CYCLONEDDS_", "FASTRTPS_")
        env = {name: text for name, text in os.environ.items() if not name.startswith(ours)}
        with (self.folder / "errors.txt").open("a") as errors:
            self.processes.append(
                self._open([*enter, *command], env=env | variables, stderr=errors)
            )
        return self.processes[-1]

    def close(self) -> None:
        for process in reversed(self.processes):
            process.kill()
            process.wait()


@contextlib.contextmanager
def network(folder: Path) -> Iterator[Network]:
    with contextlib.closing(Network(folder)) as opened:
        yield opened


class Peer:
    """Endpoints are name=(pub or sub, ROS topic, ROS type, reliable or best_effort)."""

    def __init__(self, net: Network, domain: int = 0, **endpoints: Sequence[str]) -> None:
        self.endpoints = endpoints
        self.names = list(endpoints)
        words = []
        for role, topic, kind, delivery in endpoints.values():
            package, _, message = kind.split("/")
            words += [role, f"rt{topic}", f"{package}::msg::dds_::{message}_", delivery]
        self.process = net.start(bridge_program(), domain, *words)
        self.matches: dict[str, int] = defaultdict(int)
        self.got: dict[str, list[tuple[int, bytes]]] = defaultdict(list)
        self.sent: dict[str, list[int]] = defaultdict(list)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self.process.stdout or ():
            what, index, steady_ns, detail = line.split()
            name = self.names[int(index)]
            if what == "got":
                self.got[name].append((int(steady_ns), bytes.fromhex(detail)))
            elif what == "sent":
                self.sent[name].append(int(steady_ns))
            else:
                self.matches[name] = int(detail)

    def connect(self, times: int = 1) -> None:
        wait_for(lambda: all(self.matches[name] >= times for name in self.names))

    def send(self, name: str, message: bytes, age_s: float = 0) -> None:
        """`age_s` dates it back, as if it had been held up on the way."""
        line = f"{self.names.index(name)} {round(age_s * 1e9)} {message.hex()}"
        print(line, file=self.process.stdin, flush=True)
