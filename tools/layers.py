"""The layering rule: a folder includes only itself, lower rows and its own outside libraries."""

import re
from collections.abc import Iterator
from pathlib import Path

ROWS = {
    "core": 0,
    "files": 1,
    "marine": 1,
    "nn": 1,
    "guard": 2,
    "pilot": 2,
    "urdf": 3,
    "wire": 3,
    "logs": 4,
    "sim/rov": 5,
    "sim/rover": 5,
    "live": 6,
    "report": 6,
    "study": 6,
    "commands": 7,
}
LIBRARY_OWNERS = {
    "hwy/": "nn",
    "mujoco/": "sim/rover",
    "nlohmann/": "files",
    "toml++/": "files",
    "tinyxml2": "urdf",
    "zstd": "logs",
    "lz4": "logs",
    "bzlib": "logs",
    "sqlite3": "logs",
    "CLI/": "apps",
    "dds/": "apps",
    "nanobind/": "python",
    "terminal/": "apps",
}


def folder_of(path: str) -> str | None:
    return next((name for name in ROWS if f"truekeel/{name}/" in path), None)


def violations(path: Path) -> Iterator[str]:
    if path.parts[0] != "src":
        return
    folder = folder_of(path.as_posix())
    if folder is None:
        yield f"{path}: its folder has no row in tools/layers.py"
        return
    for header in re.findall(r'^#include [<"](.+?)[>"]', path.read_text(), re.MULTILINE):
        other = folder_of(header)
        if other is not None and other != folder and ROWS[other] >= ROWS[folder]:
            yield f"{path}: {folder} (row {ROWS[folder]}) may not include {header}"
        for prefix, owner in LIBRARY_OWNERS.items():
            if header.startswith(prefix) and owner != folder:
                yield f"{path}: only {owner} may include {header}"
