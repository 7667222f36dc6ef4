"""Builds the wheel for pip: scikit-build-core inside the pixi environment, then auditwheel.

So `pip install` needs no compiler or library on the machine, and the wheel needs none either.
"""

import importlib.util
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from scikit_build_core import build

prepare_metadata_for_build_wheel = build.prepare_metadata_for_build_wheel


def enter_pixi_environment() -> None:
    listing = subprocess.check_output(["./dev", "run", "env", "-0"], env=without_pip_paths())
    for name, _, value in (entry.partition("=") for entry in os.fsdecode(listing).split("\0")[:-1]):
        os.environ[name] = value


def without_pip_paths() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def build_wheel(wheel_directory: str, config_settings: Any = None, *_: Any, **__: Any) -> str:
    enter_pixi_environment()
    prefix = os.environ["CONDA_PREFIX"]
    # conda-forge's MuJoCo needs a newer C++ runtime than most systems have. Its makers' does not.
    mujoco = importlib.util.find_spec("mujoco")
    assert mujoco is not None and mujoco.origin is not None
    libraries = f"{Path(mujoco.origin).parent}:{prefix}/lib"
    settings = {"cmake.define.CMAKE_PREFIX_PATH": prefix, **(config_settings or {})}
    with tempfile.TemporaryDirectory() as folder:
        bare = Path(folder, build.build_wheel(folder, settings))
        repair = ["auditwheel", "repair", "--wheel-dir", f"{folder}/whole", str(bare)]
        subprocess.run(repair, env=without_pip_paths() | {"LD_LIBRARY_PATH": libraries}, check=True)
        (whole,) = Path(folder, "whole").iterdir()
        shutil.copy(whole, wheel_directory)
        return whole.name
