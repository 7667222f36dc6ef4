"""Checks the files named, or all of them, with each language's usual tools."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import layers


def passes(command: list[str], files: list[Path]) -> bool:
    if not files:
        return True
    done = subprocess.run([*command, *files], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def as_built(file: Path) -> Path:
    """The package is checked in the build folder, beside its generated modules."""
    return "build" / file if file.parent == Path("python/truekeel") else file


def tidy(files: list[Path]) -> bool:
    # Clang can use neither GCC's precompiled headers nor its tuning flags.
    gcc_only = r"-include \S+cmake_pch\.hxx|-fvect-cost-model=\w+"
    commands = re.sub(gcc_only, "", Path("build/compile_commands.json").read_text())
    Path("build/tidy").mkdir(exist_ok=True)
    Path("build/tidy/compile_commands.json").write_text(commands)
    built = {Path(entry["file"]).resolve() for entry in json.loads(commands)}
    command = ["clang-tidy", "-p", "build/tidy", "--quiet", "--extra-arg=-w"]
    sources = [file for file in files if file.resolve() in built]
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool:
        return all(list(pool.map(lambda file: passes(command, [file]), sources)))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint")
    parser.add_argument("paths", nargs="*")
    parser.add_argument("--fix", action="store_true", help="format the files and check nothing")
    arguments = parser.parse_args()
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *arguments.paths]
    names = subprocess.check_output(listing, text=True).splitlines()
    files = [Path(name) for name in names if Path(name).exists()]
    cpp = [file for file in files if file.suffix in (".cpp", ".hpp", ".inc")]
    python = [file for file in files if file.suffix in (".py", ".pyi")]
    web = [file for file in files if file.suffix in (".js", ".css")]
    if arguments.fix:
        passes(["clang-format", "-i"], cpp)
        passes(["ruff", "check", "--fix"], python)
        passes(["ruff", "format"], python)
        passes(["biome", "check", "--write"], web)
        return 0

    misplaced = [message for file in cpp for message in layers.violations(file)]
    print("\n".join(misplaced), end="\n" if misplaced else "")
    results = {
        "layers": not misplaced,
        "clang-format": passes(["clang-format", "--dry-run", "--Werror"], cpp),
        "ruff": passes(["ruff", "check"], python),
        "ruff format": passes(["ruff", "format", "--check"], python),
        "mypy": passes(["mypy"], [as_built(file) for file in python if file.parts[0] != "tests"]),
        "biome": passes(["biome", "ci", "--error-on-warnings"], web),
        "clang-tidy": tidy(cpp),
    }
    for name, passed in results.items():
        print(f"{name}: {'clean' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
