"""Runs a command and holds its result."""

import contextlib
import html
import warnings
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from . import _cluster, _native

Source = str | PathLike[str] | Mapping[str, Any] | range
"""A name or a file; a dictionary where settings are asked for; a range where seeds are."""

Progress = Callable[[str, float], None]


class Result(dict[str, Any]):
    """The keys that the command prints with --json. A notebook shows its report.

    Attributes:
        trace: The streams of a run or a log, as NumPy arrays; empty for other commands.
    """

    def __init__(self, values: Mapping[str, Any], text: str, trace: _native.Trace) -> None:
        super().__init__(values)
        self.trace = trace
        self._text = text
        self._report = Path(values["report"]).absolute() if "report" in values else None

    def __str__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        if self._report is None:
            return f"<pre>{html.escape(self._text)}</pre>"
        page = html.escape(self._report.read_text(encoding="utf-8", errors="replace"))
        style = "width: 100%; height: 800px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def run(
    name: str, options: dict[str, Any], jobs: int, progress: Progress | None, cluster: Any
) -> Result:
    given = {key: _spelled(value) for key, value in options.items() if value is not None}
    with contextlib.nullcontext() if cluster is None else _cluster.connect(cluster) as executor:
        return Result(*_native.run_command(name, given, jobs, progress, _warn, executor))


def _spelled(option: Any) -> Any:
    is_span = isinstance(option, range) and option.step == 1
    return f"{option.start}:{option.stop}" if is_span else option


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)
