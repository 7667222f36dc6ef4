"""The navigator against its targets, and the ArduSub companion's memory."""

from collections.abc import Iterator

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


BENCHMARKS = {"navigation": navigation, "long-dives": long_dives, "ardusub": companion}
