import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SUPPORT = Path(__file__).parent.parent / "support"
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


def browse(report):
    script = (SUPPORT / "browser.js").read_text()
    page = report.with_name("probed.html")
    page.write_text(f"{report.read_text()}<script>{script}</script>")
    flags = [
        *(SUPPORT / "chromium.flags").read_text().splitlines(),
        "--virtual-time-budget=60000",
        f"--user-data-dir={report.parent / 'profile'}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]
    command = [CHROMIUM, *flags, "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    seen = json.loads(html.unescape(re.search(r"<html[^>]*>(.*)</html>", dom, re.DOTALL)[1]))
    assert (seen["errors"], seen["fetched"], seen["injected"]) == ([], [], 0)
    assert seen["plots"] == seen["figures"] > 0
    return seen


def test_a_flight_is_drawn_offline_zooms_together_and_replays(cli):
    cli("simulate", "arm-hold", "--out", "run")
    seen = browse(cli.folder / "run" / "report.html")
    assert seen["zoomed"] > 1
    assert seen["replaysMove"] == [True]


def test_markup_in_a_name_stays_text(cli):
    name = "<img src=x><a href='injected'>"
    (cli.folder / f"{name}.toml").write_text('base = "depth-heading"')
    cli("compare", f"{name}.toml", "zigzag", "--seeds", "0:2", "--out", "run")
    assert browse(cli.folder / "run" / "report.html")["title"] == "Comparison"
