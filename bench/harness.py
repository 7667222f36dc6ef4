"""What every benchmark shares: its rows, and the timing of programs and calls."""

import json
import os
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BIN = Path(__file__).resolve().parent.parent / "build" / "bin"


@dataclass
class Row:
    """One measurement. `ours`, `peer` and `limit` are costs in `unit`: lower is better."""

    name: str
    ours: float
    unit: str
    peer: float | None = None
    peer_name: str | None = None
    least_ratio: float | None = None
    limit: float | None = None
    peak_mb: float | None = None
    note: str = ""

    @property
    def ratio(self) -> float | None:
        return None if self.peer is None else self.peer / self.ours

    @property
    def met(self) -> bool:
        ahead = self.least_ratio is None or (self.ratio or 0) >= self.least_ratio
        return ahead and (self.limit is None or self.ours <= self.limit)


@dataclass
class Finished:
    stdout: str
    wall_s: float
    cpu_s: float
    peak_mb: float

    def json(self) -> Any:
        return json.loads(self.stdout)


def run(
    program: str | Path, *arguments: object, until: Callable[[], None] | None = None
) -> Finished:
    """Runs a program of build/bin, or any absolute path, and fails if it does.

    One that would run for ever gets Ctrl-C when `until` returns.
    """
    with tempfile.NamedTemporaryFile("r") as usage:
        # A child forked from here would inherit this process's peak memory, so GNU time starts it.
        command = ["time", "-o", usage.name, "-f", "%M", str(BIN / program), *map(str, arguments)]
        before, start = children_cpu_s(), time.perf_counter()
        group = 0 if until else None
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, process_group=group
        ) as child:
            if until:
                try:
                    until()
                finally:
                    os.killpg(child.pid, signal.SIGINT)
            stdout = child.communicate()[0]
        if child.returncode != 0:
            raise subprocess.CalledProcessError(child.returncode, command)
        wall_s = time.perf_counter() - start
        return Finished(stdout, wall_s, children_cpu_s() - before, int(usage.read()) / 1024)


def children_cpu_s() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def best_cpu_s(call: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several calls, which other load on the machine disturbs least."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def data_folder() -> Path | None:
    folder = os.environ.get("TRUEKEEL_DATA")
    return Path(folder) if folder else None
