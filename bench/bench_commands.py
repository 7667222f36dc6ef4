"""Every command and Python call, on a small input and on one ten times the usual size."""

import functools
import json
import shutil
import socket
import struct
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench_logs import write_csv
from harness import BIN, Finished, Row, run

SCRATCH = tempfile.TemporaryDirectory()
SENSORS = "u=dvl_u,v=dvl_v,w=dvl_w,depth=gauge_depth"
PYTHON = """
import contextlib, sys, time
sys.path.insert(0, {package!r})
import {module}
start = time.process_time()
with contextlib.suppress(KeyboardInterrupt):
    exec(compile({code!r}, "call", "exec"))
print(time.process_time() - start)
"""


@functools.cache
def drive(seconds: int) -> str:
    return str(write_csv(Path(SCRATCH.name, f"drive-{seconds}.csv"), 100 * seconds, 6))


@functools.cache
def dive(seconds: int) -> str:
    out = Path(SCRATCH.name, f"dive-{seconds}")
    sets = ["--set", "vehicle=bluerov2-heavy", "--set", f"duration={seconds}"]
    run("truekeel", "simulate", "manoeuvre", *sets, "--out", out)
    return str(out / "trace.csv")


@functools.cache
def guard() -> str:
    out = Path(SCRATCH.name, "guard")
    quick = ["--vehicle", "asguard", "--set", "training.steps=20"]
    run("truekeel", "train", drive(60), *quick, "--out", out)
    return str(out)


def plan(runs: int) -> str:
    Path("plan.toml").write_text(
        f'scenario = "helix"\ndraws = {runs}\nset = {{ duration = 10, scored_from = 0 }}\n'
        'vary = [{ key = "sea.current", range = [0, 0.5] }]\n'
    )
    return "plan.toml"


@functools.cache
def free_port() -> int:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def play_ardupilot(seconds: int) -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        link.settimeout(0.1)
        frame = misses = 0
        while frame < 400 * seconds:
            servos = struct.pack("<HHI16H", 18458, 400, frame, *[1550] * 16)
            link.sendto(servos, ("127.0.0.1", free_port()))
            try:
                link.recv(4096)
                frame += 1
            except TimeoutError:
                if (misses := misses + 1) > 300:
                    raise


@dataclass
class Case:
    """`call` makes, for a size, a command's options (its positional one under ""), or Python code."""

    call: Callable[[int], dict[str, Any] | str]
    sizes: tuple[int, ...] = (1,)
    unit: str = ""
    pandas: Callable[[int], str] | None = None
    until: Callable[[int], None] | None = None


def lasting(scenario: str, seconds: int, key: str = "duration") -> dict[str, Any]:
    return {"": scenario, "set": {key: seconds}, "out": "out"}


def loop(count: int, setup: str, *cycle: str) -> str:
    return f"from truekeel import *\n{setup}\nfor i in range({count}): {'; '.join(cycle)}"


def read_csv(seconds: int) -> str:
    return f"pandas.read_csv({drive(seconds)!r})"


DRIVES = ((60, 12000), "s")
CASES = {
    "presets": Case(lambda _: {}),
    "settings": Case(lambda _: {}),
    "simulate": Case(lambda n: lasting("helix", n), (20, 1200), "s"),
    "simulate-tether": Case(
        lambda n: lasting("tether-in-current", n, "path.duration"), (20, 1200), "s"
    ),
    "simulate-rover": Case(lambda n: lasting("ramp-10", n) | {"guard": guard()}, (5, 300), "s"),
    "compare": Case(lambda n: {"": "helix", "seeds": f"0:{n}"}, (2, 200), "seeds"),
    "tune": Case(
        lambda n: lasting("helix", n) | {"budget": 20, "runs": 1, "check_seeds": "9"},
        (20, 1200),
        "s",
    ),
    "campaign": Case(lambda n: {"": plan(n), "out": "out"}, (10, 1000), "runs"),
    "reproduce": Case(lambda n: {"": "rov", "set": {"seeds": f"0:{n}"}}, (1,), "seed"),
    "train": Case(lambda n: {"": drive(n), "out": "guard"}, *DRIVES),
    "detect": Case(lambda n: {"": drive(n), "guard": guard()}, *DRIVES),
    "inspect": Case(lambda n: {"": drive(n)}, *DRIVES, lambda n: read_csv(n) + ".describe()"),
    "convert": Case(
        lambda n: {"": drive(n), "out": "out.csv"},
        *DRIVES,
        lambda n: read_csv(n) + ".to_csv('out.csv', index=False)",
    ),
    "navigate": Case(lambda n: {"": dive(n), "columns": SENSORS.split(",")}, (100, 6000), "s"),
    "identify": Case(lambda n: {"": dive(n), "vehicle": "bluerov2-heavy"}, (100, 6000), "s"),
    "sitl": Case(lambda _: {"port": free_port()}, (2, 600), "s", until=play_ardupilot),
    "read_log": Case(lambda n: f"truekeel.read_log({drive(n)!r})['imu'].values", *DRIVES, read_csv),
    "Guard": Case(
        lambda n: loop(
            100 * n,
            f"guard = Guard({guard()!r})",
            "guard.push(ImuSample(i * 10**7, (i % 7 / 1e3, 0, 0), (0, i % 5 / 1e3, 9.8)))",
            "guard.step(i * 10**7)",
            "guard.gate(Velocity(forward=0.5))",
        ),
        *DRIVES,
    ),
    "Pilot": Case(
        lambda n: loop(
            20 * n,
            "pilot = Pilot('arm-hold')",
            "now = i * 50_000_000",
            "pilot.push(AttitudeSample(now, (0, 0, 0)))",
            "pilot.push(DepthSample(now, 3))",
            "pilot.push(DvlSample(now, (i % 3 / 1e3 - 1e-3, 1e-4, 0)))",
            "pilot.step(now)",
        ),
        (20, 1200),
        "s",
    ),
    "add_controller": Case(
        lambda n: (
            "class Spring:\n  def wrench(self, now): return 50 * now.error + 80 * now.error_rate\n"
            "truekeel.add_controller('spring', lambda scales: Spring())\n"
            f"truekeel.simulate('helix', with_='spring', set={{'duration': {n}}})"
        ),
        (20, 1200),
        "s",
    ),
    "add_detector": Case(
        lambda n: (
            "class Lean:\n  def score(self, now): return abs(now.roll)\n"
            "truekeel.add_detector('lean', Lean, threshold=0.6)\n"
            f"truekeel.detect({drive(n)!r}, guard={guard()!r}, with_='lean')"
        ),
        *DRIVES,
    ),
}


def on_command_line(command: str, options: dict[str, Any], until: Any) -> Finished:
    words = []
    for key, value in options.items():
        if key == "set":
            words += [
                word
                for name, each in value.items()
                for word in ("--set", f"{name}={json.dumps(each)}")
            ]
        else:
            words += ["--" + key.replace("_", "-")] if key else []
            words.append(",".join(value) if isinstance(value, list) else value)
    return run("truekeel", command, *words, "--jobs", 1, until=until)


def in_python(module: str, code: str, until: Any = None) -> Finished:
    """The time leaves out starting Python and importing the module; the memory does not."""
    script = PYTHON.format(package=str(BIN.parent / "python"), module=module, code=code)
    done = run(sys.executable, "-W", "ignore", "-c", script, until=until)
    done.cpu_s = float(done.stdout)
    return done


def measure(name: str) -> Iterator[Row]:
    case, command = CASES[name], name.split("-")[0]
    for size in case.sizes:
        label = f"{name}, {size} {case.unit}" if case.unit else name
        until = case.until and functools.partial(case.until, size)
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            call = case.call(size)
            peer_s = in_python("pandas", case.pandas(size)).cpu_s if case.pandas else None
            peer = "pandas" if case.pandas else None
            if isinstance(call, dict):
                done = on_command_line(command, call, until)
                yield Row(label, done.cpu_s, "s", peer_s, peer, peak_mb=done.peak_mb)
                shutil.rmtree("out", ignore_errors=True)  # A campaign would resume.
                peer_s, peer = done.cpu_s, "command line"
                first = f"{call.pop('')!r}, " if "" in call else ""
                call = f"truekeel.{command}({first}jobs=1, **{call})"
            done = in_python("truekeel", call, until)
            yield Row(f"{label}, Python", done.cpu_s, "s", peer_s, peer, peak_mb=done.peak_mb)


BENCHMARKS = {f"commands:{name}": functools.partial(measure, name) for name in CASES}
