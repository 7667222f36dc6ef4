"""Keeps field robots on course and upright.

Each command of the `truekeel` program is a function here, with its options as keywords.
"""

from ._commands import *  # noqa: F403
from ._logs import read_log as read_log
from ._native import AccelerometerSample as AccelerometerSample
from ._native import AttitudeSample as AttitudeSample
from ._native import AxisScales as AxisScales
from ._native import CurrentSample as CurrentSample
from ._native import DepthSample as DepthSample
from ._native import Diverged as Diverged
from ._native import DvlSample as DvlSample
from ._native import Estimate as Estimate
from ._native import Event as Event
from ._native import FixSample as FixSample
from ._native import Guard as Guard
from ._native import GyroSample as GyroSample
from ._native import ImuSample as ImuSample
from ._native import InputError as InputError
from ._native import JointSample as JointSample
from ._native import Observation as Observation
from ._native import Output as Output
from ._native import Pilot as Pilot
from ._native import RangeSample as RangeSample
from ._native import Reference as Reference
from ._native import RoverJointSample as RoverJointSample
from ._native import Situation as Situation
from ._native import Stream as Stream
from ._native import Trace as Trace
from ._native import Velocity as Velocity
from ._native import Verdict as Verdict
from ._native import version
from ._plug_ins import Controller as Controller
from ._plug_ins import Detector as Detector
from ._plug_ins import add_controller as add_controller
from ._plug_ins import add_detector as add_detector
from ._running import Result as Result

__version__ = version
