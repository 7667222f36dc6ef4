"""Writes the reference pages from the declarations; with --check, fails if they are out of date."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

import truekeel
from truekeel import _native

NOTE = "<!-- Written by ./dev format, from the declarations in the source. -->\n"


def table(columns: list[str], rows: Iterable[Iterable[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(re.sub(r"[|<]", r"\\\g<0>", cell) for cell in cells) + " |\n"

    return line(columns) + line(["---"] * len(columns)) + "".join(map(line, rows))


def commands_page() -> str:
    text = f"""# Commands
{NOTE}
Every command also takes `--jobs N` (threads; by default one per core) and `--json` (one object on
stdout and nothing else). The exit status is 0 when done, 2 for bad input and 1 for anything else.
Defaults stand in brackets. In [Python](python.md) each option is a keyword.
"""
    for command in _native.describe_commands():
        rows = []
        for option in command["options"]:
            key = option["key"]
            name = key.upper() if key == command["positional"] else "--" + key.replace("_", "-")
            rows.append([f"`{name}`", option["help"]])
        text += f"\n## {command['name']}\n\n{command['summary']}.\n\n"
        text += table(["Option", "Meaning"], rows)
    return text


def settings_page() -> str:
    text = f"""# Settings
{NOTE}
[Settings files](settings-files.md) explains how to give these. `N` stands for an index into a list.
Defaults stand in brackets; they are what a table starts from when no preset fills it. The
later sections leave out the keys of tables that `rov` or `rover` has; `truekeel settings NAME` lists all.
"""
    for subject, fields in truekeel.settings().items():
        rows = []
        for field in fields:
            ends = (
                f"{end:g}" if abs(end) < 2e9 else "any" for end in (field["low"], field["high"])
            )
            rows.append(
                [f"`{field['key']}`", field["help"], " to ".join(ends).replace("any to any", "")]
            )
        text += f"\n## {subject}\n\n" + table(["Key", "Meaning", "Range"], rows)
    return text


def main() -> None:
    for name, text in [("commands", commands_page()), ("settings", settings_page())]:
        path = Path(f"docs/{name}.md")
        if "--check" not in sys.argv:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is out of date; ./dev format rewrites it")


if __name__ == "__main__":
    main()
