"""How closely `identify` recovers a vehicle from ten simulated minutes."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tomllib
from harness import Row, run

HYDRODYNAMICS = ("added_mass", "linear_damping", "quadratic_damping")
TOTALS = ("hull.centre_of_buoyancy", "thruster.lag")


def value_at(table: Any, key: str) -> float:
    for part in key.split("."):
        table = table[int(part) if part.isdigit() else part]
    return float(table)


def fit(vehicle: str, seed: int, folder: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The true vehicle, and what a fit finds from hydrodynamics that are each 30% off."""
    truthful = ("--set", f"vehicle={vehicle}", "--set", "sea.model_error=0")
    run("truekeel", "simulate", "manoeuvre", *truthful, "--seed", seed, "--out", folder)
    truth = tomllib.loads((folder / "settings.toml").read_text())["vehicle"]
    random = np.random.default_rng(seed)
    wrong = ["thruster.lag=0.15", "hull.net_buoyancy=0"]
    for name in HYDRODYNAMICS:
        wrong.append(f"hull.{name}={(truth['hull'][name] * random.choice([0.7, 1.3], 6)).tolist()}")
    start = ["--vehicle", vehicle, *(word for change in wrong for word in ("--set", change))]
    out = ("--out", folder / "fitted.toml", "--json")
    found = run("truekeel", "identify", folder / "trace.csv", *start, *out).json()
    return truth, found["parameters"]


def identification() -> Iterator[Row]:
    for vehicle in ("sy-ii", "bluerov2-heavy"):
        percents: dict[str, list[float]] = defaultdict(list)
        buoyancy, unsettled = [], set()
        for seed in range(20):
            with tempfile.TemporaryDirectory() as folder:
                truth, parameters = fit(vehicle, seed, Path(folder))
            for each in parameters:
                kind = ".".join(each["key"].split(".")[:2])
                if kind == "hull.net_buoyancy":
                    buoyancy.append(abs(each["value"] - value_at(truth, kind)))
                if kind not in TOTALS and kind.removeprefix("hull.") not in HYDRODYNAMICS:
                    continue
                if (true := value_at(truth, each["key"])) == 0:
                    continue
                if each["verdict"] == "fitted":
                    percents[kind].append(100 * abs(each["value"] / true - 1))
                else:
                    unsettled.add(each["key"])
        for kind, errors in percents.items():
            beyond = sum(error > 10 for error in errors)
            note = f"worst; median {np.median(errors):.1f}, {beyond} of {len(errors)} beyond"
            yield Row(f"{vehicle} {kind}", max(errors), "%", limit=10, note=note)
        note = f"worst; not always fitted: {', '.join(sorted(unsettled))}"
        yield Row(f"{vehicle} hull.net_buoyancy", max(buoyancy), "N", note=note)


BENCHMARKS = {"identification": identification}
