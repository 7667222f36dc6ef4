"""Writes the package's _commands.py: a typed function for each declared command."""

import importlib
import keyword
import sys
import textwrap
from pathlib import Path
from typing import Any

ANNOTATIONS = {
    "flag": "bool",
    "integer": "int",
    "number": "float",
    "numbers": "Sequence[float]",
    "text": "Source",
    "texts": "Source | Iterable[Source]",
    "path": "str | PathLike[str]",
    "table": "Source",
    "raw": "Mapping[str, Any]",
}
HEADER = '''"""Generated from the commands' declarations."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

from ._running import Progress, Result, Source, run

__all__ = {names}
'''
FUNCTION = '''

def {name}(
    {parameters},
    jobs: int = 0,
    progress: Progress | None = None,
    cluster: Any = None,
) -> Result:
    """{summary}.

    Args:
{help}
        jobs: Threads to use; 0 is one per core
        progress: Called with what is being done and the share of it that is done
        cluster: A Dask scheduler's address, cluster or client, to take the place of threads
    """
    return run("{name}", {{{options}}}, jobs, progress, cluster)
'''


def parameter_name(option: dict[str, str]) -> str:
    return option["key"] + "_" if keyword.iskeyword(option["key"]) else option["key"]


def function(command: dict[str, Any]) -> str:
    options = sorted(command["options"], key=lambda option: option["key"] != command["positional"])
    parameters = [f"{parameter_name(o)}: {ANNOTATIONS[o['type']]} | None = None" for o in options]
    parameters.insert(1 if command["positional"] else 0, "*")
    lines = [f"{parameter_name(o)}: {o['help']}".replace("\\", "\\\\") for o in options]
    return FUNCTION.format(
        name=command["name"],
        summary=command["summary"],
        parameters=",\n    ".join(parameters),
        help=textwrap.indent("\n".join(lines), " " * 8),
        options=", ".join(f"{o['key']!r}: {parameter_name(o)}" for o in options),
    )


def main(package: str) -> None:
    sys.path.insert(0, package)
    commands = importlib.import_module("_native").describe_commands()
    header = HEADER.format(names=[command["name"] for command in commands])
    Path(package, "_commands.py").write_text(header + "".join(map(function, commands)))


if __name__ == "__main__":
    main(sys.argv[1])
