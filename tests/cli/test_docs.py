"""Runs what the manual and the examples show: ```sh and ```python blocks, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def run(command, folder):
    path = f"{ROOT / 'build' / 'bin'}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT / "build" / "python")}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_run_and_links_lead_somewhere(page, tmp_path):
    text = page.read_text()
    for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        run([*RUNNERS[language], code], tmp_path)
    prose = re.sub(r"```.*?```", "", text, flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:|#)([^)# ]+)[^)]*\)", prose):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("example", ["bag_to_guard.py", "data_sheet_to_gains.py"])
def test_example_runs(example, tmp_path):
    run([sys.executable, ROOT / "examples" / example], tmp_path)
