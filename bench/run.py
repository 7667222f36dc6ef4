"""Runs the benchmarks. Each bench_*.py maps names to functions that yield rows, in BENCHMARKS."""

import argparse
import contextlib
import dataclasses
import importlib
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from harness import Row


def benchmarks() -> dict[str, Callable[[], Iterable[Row]]]:
    found = {}
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        found.update(importlib.import_module(path.stem).BENCHMARKS)
    return found


def describe(row: Row) -> str:
    text = f"{row.name:<36}{row.ours:>10.4g} {row.unit}"
    if row.peer is not None:
        text += f"   {row.peer_name} {row.peer:.4g}   ratio {row.ratio:.3g}"
    if row.least_ratio is not None:
        text += f" (target {row.least_ratio:g})"
    if row.limit is not None:
        text += f"   limit {row.limit:g}"
    if row.peak_mb is not None:
        text += f"   peak {row.peak_mb:.0f} MB"
    return f"{text}   {row.note}{'' if row.met else '   MISSED'}".rstrip()


def main() -> None:
    known = benchmarks()
    parser = argparse.ArgumentParser(prog="./dev bench")
    groups = {name.split(":")[0] for name in known}  # "commands" is every "commands:NAME".
    parser.add_argument("names", nargs="*", choices=sorted({*known, *groups}), metavar="NAME")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    arguments = parser.parse_args()
    rows = []
    with contextlib.redirect_stdout(sys.stderr if arguments.json else sys.stdout):
        asked = arguments.names or known
        for name in [
            name for each in asked for name in known if each in (name, name.split(":")[0])
        ]:
            for row in known[name]():
                print(describe(row), flush=True)
                rows.append(dataclasses.asdict(row) | {"ratio": row.ratio, "met": row.met})
    if arguments.json:
        print(json.dumps({"rows": rows}))


if __name__ == "__main__":
    main()
