"""The rover's closed loop beside MuJoCo's own stepping, on the six nominal terrains."""

from collections.abc import Iterator

from harness import Row, run


def rover() -> Iterator[Row]:
    costs = {name: 1e3 * cpu_s for name, cpu_s in run("rover_bench").json().items()}
    unit = "ms per simulated s"
    note = "physics, driver, sensors, referee and the margin guard"
    yield Row("rover", costs["loop"], unit, costs["mujoco"], "mj_step", 1 / 1.15, note=note)
    yield Row("rover-overhead", costs["loop"], unit, costs["plant"], "our physics alone", 1 / 1.15)


BENCHMARKS = {"rover": rover}
