"""The Python package against the command line and against C++."""

import importlib
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from harness import BIN, Row, best_cpu_s, run

CYCLES = 20000


def package() -> Any:
    sys.path.insert(0, str(BIN.parent / "python"))
    return importlib.import_module("truekeel")


def cycle_us(cycle: Callable[[int], None]) -> float:
    times = []
    for repeat in range(5):
        start = time.thread_time()
        for i in range(repeat * CYCLES, (repeat + 1) * CYCLES):
            cycle(i)
        times.append(time.thread_time() - start)
    return 1e6 * min(times) / CYCLES


def steps(truekeel: Any, guard_file: Path) -> Iterator[Row]:
    guard = truekeel.Guard(guard_file, with_="forecast")
    pilot = truekeel.Pilot("arm-hold", with_="sarwnn")

    def guard_cycle(i: int) -> None:
        wobble = 1e-3 * (i % 7)
        guard.push(truekeel.ImuSample(i * 10_000_000, (wobble, 0, 0), (0, wobble, 9.8)))
        guard.step(i * 10_000_000)

    def pilot_cycle(i: int) -> None:
        now = i * 50_000_000
        pilot.push(truekeel.AttitudeSample(now, (0, 0, 0)))
        pilot.push(truekeel.DepthSample(now, 3))
        pilot.push(truekeel.DvlSample(now, (1e-3 * (i % 3 - 1), 1e-4, 0)))
        pilot.step(now)

    native = run("step_bench", guard_file).json()
    for name, cycle in [("guard", guard_cycle), ("pilot", pilot_cycle)]:
        yield Row(
            f"python-{name}-step",
            cycle_us(cycle),
            "us",
            native[name],
            "C++",
            limit=native[name] + 3,
        )


def whole_calls() -> Iterator[Row]:
    truekeel = package()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed in range(6):
            run(
                "truekeel",
                "simulate",
                "nominal",
                "--with",
                "none",
                "--seed",
                seed,
                "--out",
                folder / str(seed),
            )
        logs = sorted(folder.glob("*/imu.csv"))
        guard = folder / "rover.guard"
        calls: list[tuple[str, list[Any], dict[str, Any]]] = [
            ("compare", ["helix"], {"seeds": "0:20", "out": folder / "compare"}),
            ("train", logs, {"out": guard}),
            ("detect", logs * 10, {"guard": guard, "out": folder / "detect"}),
        ]
        for command, inputs, options in calls:
            words = [word for key, value in options.items() for word in (f"--{key}", value)]
            program = min(
                run("truekeel", command, *inputs, *words, "--jobs", 1).cpu_s for _ in range(3)
            )
            ours = best_cpu_s(partial(getattr(truekeel, command), inputs, jobs=1, **options))
            yield Row(f"python-{command}", ours, "s", program, "command line", least_ratio=1 / 1.05)
        yield from steps(truekeel, guard)


BENCHMARKS = {"python": whole_calls}
