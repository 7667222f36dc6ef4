"""The tether at its default settings, against MoorDyn's fastest setting that is correct."""

import math
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import moordyn
import numpy as np
from harness import Row, data_folder, run
from numpy.typing import NDArray

Array = NDArray[np.float64]

CURRENT = 0.4
STIFFNESS = 157080
MASS_PER_LENGTH = 0.0785398
DURATION = 120
ROW_PERIOD = 0.1


@dataclass
class Case:
    """The scenario tether-in-current, with its lower end as far away as the length allows."""

    length: int
    tolerance: float
    least_ratio: float
    meshes: tuple[int, ...]

    @property
    def centre(self) -> Array:
        return np.array([10, -5, 39]) * self.length / 50

    def end(self, times: Array) -> Array:
        s = np.clip(times / 20, 0, 1)[:, None]
        sway = np.array([1.5, -2, -0.6]) * np.sin(2 * np.pi * times[:, None] / [47, 31, 29])
        return self.centre + s**3 * (10 - 15 * s + 6 * s**2) * sway


CASES = (
    Case(50, 0.015, 10, (12, 14, 16, 18, 20, 24, 30)),
    Case(300, 0.006, 6, (30, 35, 40, 50, 60, 80)),
)


def cost_of(folder: str, *scenario: str) -> float:
    """Simulates into the folder, and returns microseconds of CPU per simulated second."""
    run("truekeel", "simulate", *scenario, "--out", folder)
    return 1e6 * float(run("tether_bench", Path(folder) / "settings.toml").stdout)


def simulate(case: Case, *settings: str) -> tuple[Array, float]:
    centre = ",".join(map(str, case.centre))
    changes = [f"tether.length={case.length}", f"path.centre={centre}", *settings]
    arguments = [word for change in changes for word in ("--set", change)]
    with tempfile.TemporaryDirectory() as folder:
        cost = cost_of(folder, "tether-in-current", *arguments)
        return forces_in(Path(folder) / "trace.csv"), cost


def forces_in(path: Path) -> Array:
    table = np.genfromtxt(path, delimiter=",", names=True)
    return np.column_stack([table["fx"], table["fy"], table["fz"]])


def error(forces: Array, reference: Array) -> float:
    return float(np.linalg.norm(forces - reference) / np.linalg.norm(reference))


@contextmanager
def silenced() -> Iterator[None]:
    """MoorDyn prints from C++."""
    sys.stdout.flush()
    kept = {number: os.dup(number) for number in (1, 2)}
    with open(os.devnull, "w") as nowhere:
        for number in kept:
            os.dup2(nowhere.fileno(), number)
        try:
            yield
        finally:
            for number, copy in kept.items():
                os.dup2(copy, number)
                os.close(copy)


class MoorDyn:
    """Given every advantage: Euler near its limit, with the damping that makes that limit longest,
    and ends that move through still water, so that it need not look a current up."""

    def __init__(self, case: Case, segments: int, courant: float, folder: Path) -> None:
        self.case = case
        self.time = -4.0 * case.length  # Long enough to settle in the current.
        self.step = courant * case.length / segments / math.sqrt(STIFFNESS / MASS_PER_LENGTH)
        start = self.ends(np.array([self.time]))[0]
        path = folder / "lines.txt"
        path.write_text(f"""--- MoorDyn input file ---
tether
--- LINE TYPES ---
Name Diam MassDen EA BA EI Cd Ca CdAx CaAx
(-) (m) (kg/m) (N) (N-s) (N-m^2) (-) (-) (-) (-)
cable 0.01 {MASS_PER_LENGTH} {STIFFNESS} {STIFFNESS * self.step} 0 1.2 1 0.02 0
--- POINTS ---
ID Type X Y Z Mass Volume CdA Ca
(-) (-) (m) (m) (m) (kg) (m^3) (m^2) (-)
1 Coupled {start[0]} {start[1]} {start[2]} 0 0 0 0
2 Coupled {start[3]} {start[4]} {start[5]} 0 0 0 0
--- LINES ---
ID LineType AttachA AttachB UnstrLen NumSegs Outputs
(-) (-) (-) (-) (m) (-) (-)
1 cable 1 2 {case.length} {segments} -
--- OPTIONS ---
{self.step} dtM
Euler tScheme
1025 WtrDnsty
2000 WtrDpth
0 TmaxIC
1 disableOutput
1 disableOutTime
--- need this line ---
""")
        self.system = moordyn.Create(str(path))
        moordyn.Init(self.system, start.tolist(), [0] * 6)

    def ends(self, times: Array) -> Array:
        """Both ends, z up, and 500 m down so that the cable is never in air."""
        top = np.tile([0.0, 0, 1], (len(times), 1))
        drift = np.outer(times, [CURRENT, 0, 0]) - [0, 0, 500]
        return np.hstack([top - drift, self.case.end(times) - drift]) * np.tile([1, -1, -1], 2)

    def advance(self, duration: float, period: float) -> tuple[Array, float]:
        """The force on the lower end after each period, and the CPU time."""
        times = self.time + period * np.arange(round(duration / period) + 1, dtype=np.float64)
        ends = self.ends(times)
        calls = list(zip(ends.tolist(), (np.diff(ends, axis=0) / period).tolist(), strict=False))
        started = time.process_time()
        forces = [moordyn.Step(self.system, x, v, 0, period) for x, v in calls]
        cpu_s = time.process_time() - started
        self.time = times[-1]
        return np.array(forces)[:, 3:] * [1, -1, -1], cpu_s


def settled_moordyn(case: Case, segments: int, folder: Path) -> MoorDyn:
    """With the longest step that stays stable."""
    for courant in (0.9, 0.8, 0.75, 0.7, 0.65, 0.6, 0.5):
        peer = MoorDyn(case, segments, courant, folder)
        try:
            peer.advance(-peer.time, 1)
        except RuntimeError:
            moordyn.Close(peer.system)
        else:
            return peer
    raise AssertionError("MoorDyn was unstable at every step")


def moordyn_trial(case: Case, segments: int, reference: Array) -> tuple[float, float, float]:
    """Its error when the ends are updated finely, its CPU time when seldom, and its step."""
    with tempfile.TemporaryDirectory() as folder, silenced():
        peer = settled_moordyn(case, segments, Path(folder))
        per_row = math.ceil(ROW_PERIOD / peer.step / 2)
        forces, _ = peer.advance(DURATION, ROW_PERIOD / per_row)
        cpu_s = min(peer.advance(10, 1)[1] for _ in range(3)) * DURATION / 10
        moordyn.Close(peer.system)
    return error(forces[per_row - 1 :: per_row], reference[1:]), cpu_s, peer.step


def against_moordyn(case: Case) -> Row:
    data = data_folder()
    if case.length == 50 and data:
        reference = forces_in(data / "tether_in_current" / "reference.csv")
    else:
        reference, _ = simulate(case, "tether.segment_length=1")
    forces, cost = simulate(case)
    assert error(forces, reference) < case.tolerance
    for segments in case.meshes:
        peer_error, peer_s, step = moordyn_trial(case, segments, reference)
        if peer_error < case.tolerance:
            break
    else:
        raise AssertionError(f"no MoorDyn mesh was correct at {case.length} m: {peer_error:.2%}")
    return Row(
        "tether" if case.length == 50 else f"tether-{case.length}m",
        cost,
        "us per simulated s",
        1e6 * peer_s / DURATION,
        f"MoorDyn, {segments} segments, Euler at {1000 * step:.1f} ms",
        case.least_ratio,
        note=f"{case.length} m; errors {error(forces, reference):.2%} and {peer_error:.2%}",
    )


def growth_with_nodes() -> Row:
    costs = [
        simulate(CASES[1], f"tether.segment_length={300 / count}")[1] / count for count in (75, 300)
    ]
    return Row("tether-scaling", costs[1] / costs[0], "cost per node, 300 over 75", limit=1.5)


def closed_loop(cable: Row) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        cost = cost_of(folder, "arm-hold", "--with", "sarwnn", "--set", "sea=tide")
    note = "tether, moving arm, waves, EKF and SARWNN, against the 50 m cable alone"
    return Row("tether-closed-loop", cost, cable.unit, cable.peer, cable.peer_name, note=note)


def tether() -> Iterator[Row]:
    rows = [against_moordyn(case) for case in CASES]
    yield from rows
    yield growth_with_nodes()
    yield closed_loop(rows[0])


BENCHMARKS = {"tether": tether}
