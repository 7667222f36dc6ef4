"""Logs as NumPy arrays."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

from . import _native


def read_log(
    path: str | os.PathLike[str], streams: Sequence[str] = ("imu",), **options: Any
) -> _native.Trace:
    """Reads a whole log, in SI units on its own clock.

    Args:
        path: A bag, an autopilot's log or delimited text
        streams: Any of imu, dvl, water, attitude, rates, velocity, depth, fix, pwm, range,
            command, joints and table
        options: What the log cannot tell of itself: topic, columns, units and rate
    """
    trace, messages = _native.read_log(os.fspath(path), streams, options)
    for message in messages:
        warnings.warn(message, stacklevel=2)
    return trace
