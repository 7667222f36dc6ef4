"""The navigator against its targets, and the ArduSub companion's memory."""

import tempfile
from collections.abc import Iterator

import numpy as np
from harness import Row, run

VEHICLES = ("sy-ii", "bluerov2-heavy")


def navigation() -> Iterator[Row]:
    for vehicle in VEHICLES:
        for sea in ("tank", "tide", "swell"):
            found = run("navigation_bench", sea, vehicle).json()
            yield Row(
                f"bridge-{vehicle}-{sea}",
                found["bridge_m"],
                "m",
                peer=min(found["held_in_world_m"], found["held_in_body_m"]),
                peer_name="holding the last velocity",
                least_ratio=2,
                note=", ".join(f"{name} {value:.3g}" for name, value in found.items()),
            )
        yield Row(f"navigator-step-{vehicle}", found["step_us"], "us", limit=20)


def bridge_errors(scenario: str, vehicle: str, sea: str, seed: int) -> list[float]:
    """What 10 s without lock cost, and what holding the velocity in the world or the body would."""
    start = 15 + 2.5 * (seed % 20)
    changes = [f"vehicle={vehicle}", f"sea={sea}", f"duration={start + 10}"]
    changes += [
        f"faults.lock_lost_at=[{start}]",
        f"faults.lost_lock={('zeros', 'flagged')[seed % 2]}",
    ]
    with tempfile.TemporaryDirectory() as folder:
        options = [word for change in changes for word in ("--set", change)]
        run("truekeel", "simulate", scenario, "--seed", seed, "--out", folder, *options)
        with open(f"{folder}/trace.csv") as file:
            header, *lines = file
    rows = np.genfromtxt([header, *lines[-201:]], delimiter=",", names=True)
    true, estimated = (rows[f"{of}x"] + 1j * rows[f"{of}y"] for of in ("", "estimated_"))
    velocity = rows["estimated_u"][0] + 1j * rows["estimated_v"][0]
    held = 10 * velocity * np.exp(1j * rows["estimated_yaw"])
    guesses = (estimated[-1] - estimated[0], held[0], held.mean())
    return [abs(guess - (true[-1] - true[0])) for guess in guesses]


def closed_loop_bridges() -> Iterator[Row]:
    for vehicle in VEHICLES:
        for sea in ("tank", "tide", "swell"):
            paths = ("rectangle", "zigzag", "helix")
            errors = [
                bridge_errors(paths[seed % 3], vehicle, sea, seed) for seed in range(1000, 1020)
            ]
            ours, world, body = np.sqrt(np.mean(np.square(errors), axis=0))
            yield Row(
                f"closed-loop-bridge-{vehicle}-{sea}",
                ours,
                "m",
                peer=world,
                peer_name="holding the last velocity",
                least_ratio=2,
                note=f"{body:.3f} if it is held in the body's axes",
            )


def long_dives() -> Iterator[Row]:
    for vehicle in VEHICLES:
        hour = run("navigation_bench", "hour", vehicle).json()
        note = f"worst seed; RMS {hour['position_m']:.3f}, NEES {hour['position_nees']:.2f}"
        yield Row(f"fixes-{vehicle}", hour["worst_m"], "m", limit=0.15, note=note)
        drift = run("navigation_bench", "drift", vehicle).json()
        yield Row(
            f"drift-{vehicle}",
            drift["calibrated_m"],
            "m",
            peer=drift["plain_m"],
            peer_name="plain EKF",
            least_ratio=2,
            note=f"{drift['on_line_m']:.3f} with no calibration dive",
        )


def companion() -> Iterator[Row]:
    minute, hour = (run("navigation_bench", "companion", seconds) for seconds in (60, 3600))
    if not hour.json()["holding"]:
        raise RuntimeError("the companion let go within the hour")
    growth = max(0, hour.peak_mb - minute.peak_mb)
    note = f"an hour over a minute; {hour.cpu_s:.1f} CPU-s with the stand-in"
    yield Row("ardusub-memory-growth", growth, "MB", limit=1, peak_mb=hour.peak_mb, note=note)


BENCHMARKS = {
    "navigation": navigation,
    "bridges": closed_loop_bridges,
    "long-dives": long_dives,
    "ardusub": companion,
}
