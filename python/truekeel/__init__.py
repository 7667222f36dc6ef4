"""Keeps field robots on course and upright.

Each command of the `truekeel` program is a function here, with its options as keywords.
"""

from ._commands import *  # noqa: F403
from ._native import Diverged as Diverged
from ._native import Event as Event
from ._native import InputError as InputError
from ._native import Stream as Stream
from ._native import Trace as Trace
from ._native import version
from ._running import Result as Result

__version__ = version
