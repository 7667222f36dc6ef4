"""Controllers and detectors written in Python."""

import atexit
from collections.abc import Callable
from typing import Any, Protocol

from numpy.typing import ArrayLike

from . import _native

added: dict[tuple[str, str], tuple[Any, ...]] = {}
"""The arguments of each call so far, for a cluster's workers to repeat."""

atexit.register(_native.forget_plug_ins)


class Controller(Protocol):
    def wrench(self, situation: _native.Situation, /) -> ArrayLike:
        """Three forces (N) and three moments (N m) to ask of the thrusters, in body axes."""


class Detector(Protocol):
    def score(self, observation: _native.Observation, /) -> float:
        """Higher is worse. `-math.inf` says nothing is wrong; NaN is a fault, and stops the rover."""


def add_controller(name: str, make: Callable[[_native.AxisScales], Controller]) -> None:
    """Lets `with_=name` choose your controller. `make`, often its class, is called each run."""
    add("add_controller", name, make)


def add_detector(name: str, make: Callable[[], Detector], threshold: float) -> None:
    """Lets `with_=name` choose your detector, which stops the rover above `threshold`.

    `make`, usually its class, is called for each run and after each gap in the IMU's samples.
    """
    add("add_detector", name, make, threshold)


def add(function: str, name: str, *arguments: Any) -> None:
    getattr(_native, function)(name, *arguments)
    added[function, name] = arguments
