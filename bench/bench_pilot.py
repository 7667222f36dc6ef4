"""The predictive controller's step against its limits."""

from collections.abc import Iterator

from harness import Row, run


def mpc() -> Iterator[Row]:
    for vehicle in ("sy-ii", "bluerov2-heavy"):
        found = run("pilot_bench", vehicle).json()
        note = f"the whole loop runs at {found['times_real_time']:.0f} times real time"
        yield Row(f"mpc-step-{vehicle}", found["mean_us"], "us", limit=200, note=note)
        limit = 0.05 * found["period_us"]
        yield Row(f"mpc-slowest-{vehicle}", found["slowest_us"], "us", limit=limit)


BENCHMARKS = {"mpc": mpc}
