"""The search's TPE beside Hyperopt's on standard test functions, at equal numbers of trials."""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import hyperopt
import numpy as np
from harness import BIN, Row
from numpy.typing import NDArray

Vector = NDArray[np.float64]
SEEDS = range(20)


def branin(x: Vector) -> float:
    a, b = 15 * x[0] - 5, 15 * x[1]
    valley = (b - 5.1 / (4 * np.pi**2) * a**2 + 5 / np.pi * a - 6) ** 2
    return valley + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10 - 0.397887


def hartmann(x: Vector) -> float:
    widths = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    centres = [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
    wells = np.exp(-(np.array(widths) * (x - 1e-4 * np.array(centres)) ** 2).sum(1))
    return 3.32237 - (wells * [1, 1.2, 3, 3.2]).sum()


def rosenbrock(x: Vector) -> float:
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


def ackley(x: Vector) -> float:
    bowl = 20 * np.exp(-0.2 * np.sqrt((x**2).mean()))
    return 20 + np.e - bowl - np.exp(np.cos(2 * np.pi * x).mean())


@dataclass
class Problem:
    """The least value is 0. No box has its minimum at the centre, where Hyperopt's prior lies."""

    function: Callable[[Vector], float]
    axes: int
    low: float = 0
    high: float = 1

    def cost(self, place: list[float]) -> float:
        return float(self.function(self.low + (self.high - self.low) * np.array(place)))


PROBLEMS = {
    "branin": Problem(branin, 2),
    "hartmann": Problem(hartmann, 6),
    "rosenbrock": Problem(rosenbrock, 4, -5, 10),
    "sphere": Problem(lambda x: (x**2).sum(), 7, -3, 7),
    "ackley": Problem(ackley, 5, -20, 40),
    "rastrigin": Problem(lambda x: (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(), 4, -4, 6),
    "styblinski-tang": Problem(
        lambda x: ((x**4 - 16 * x**2 + 5 * x) / 2 + 39.1662).sum(), 4, -5, 5
    ),
}


def our_costs(problem: Problem, trials: int, seed: int, at_once: int = 4) -> list[float]:
    command = [str(word) for word in (BIN / "tpe_probe", problem.axes, at_once, seed)]
    costs: list[float] = []
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as probe:
        assert probe.stdin and probe.stdout
        while len(costs) < trials:
            costs.append(problem.cost([float(word) for word in probe.stdout.readline().split()]))
            print(costs[-1], file=probe.stdin, flush=True)
        probe.communicate()
    return costs


def hyperopt_costs(problem: Problem, trials: int, seed: int) -> list[float]:
    space = [hyperopt.hp.uniform(f"x{i}", 0, 1) for i in range(problem.axes)]
    record = hyperopt.Trials()
    hyperopt.fmin(
        problem.cost,
        space,
        algo=hyperopt.tpe.suggest,
        max_evals=trials,
        trials=record,
        rstate=np.random.default_rng(seed),
        verbose=False,
    )
    return record.losses()


def compare(name: str, budgets: tuple[int, ...]) -> Iterator[Row]:
    ours = np.array([our_costs(PROBLEMS[name], max(budgets), seed) for seed in SEEDS])
    peer = np.array([hyperopt_costs(PROBLEMS[name], max(budgets), seed) for seed in SEEDS])
    for trials in budgets:
        least = [float(costs[:, :trials].min(1).mean()) for costs in (ours, peer)]
        yield Row(f"search {name} {trials}", least[0], "mean regret", least[1], "Hyperopt", 1)


def search() -> Iterator[Row]:
    for name in PROBLEMS:
        yield from compare(name, (20, 50, 100))


BENCHMARKS = {"search": search}
