"""Start-up, campaigns, and the report of a long run."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Finished, Row, run

STOPWATCH = """<script>
let first;
new MutationObserver(() => {
  if (document.querySelector(".main-svg")) first ??= Math.round(performance.now());
  if (document.body.dataset.drawn) console.log("drawn", first, Math.round(performance.now()));
}).observe(document.body, { attributeFilter: ["data-drawn"], childList: true, subtree: true });
</script>"""


def campaign_of(runs: int, duration_s: int, jobs: int) -> Finished:
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "campaign.toml")
        plan.write_text(
            f'scenario = "helix"\nwith = "sarwnn"\ndraws = {runs // 10}\nseeds = "0:10"\n'
            f"set = {{ duration = {duration_s}, scored_from = 0 }}\n"
            'vary = [{ key = "sea.current", range = [0, 0.5] }]\n'
        )
        return run("truekeel", "campaign", plan, "--out", folder, "--jobs", jobs)


def campaign() -> Iterator[Row]:
    one, two = (campaign_of(200, 100, jobs) for jobs in (1, 2))
    yield Row("campaign-two-cores", two.wall_s, "s", one.wall_s, "one core", least_ratio=1.8)
    few, many = (campaign_of(runs, 1, 2) for runs in (1000, 10000))
    note = f"10,000 runs of 1 s in {many.wall_s:.1f} s"
    yield Row("campaign-memory", many.peak_mb, "MB", few.peak_mb, "1,000 runs", 0.9, note=note)


def start_up() -> Iterator[Row]:
    fastest = min((run("truekeel", "--help") for _ in range(10)), key=lambda done: done.wall_s)
    yield Row("help", 1e3 * fastest.wall_s, "ms", limit=50, peak_mb=fastest.peak_mb)


def opening_s(page: Path) -> list[float]:
    """Wall time from the request for the page until its first plot is drawn, and until all are."""
    page.write_text(page.read_text() + STOPWATCH)
    flags = (Path(__file__).parents[1] / "tests/support/chromium.flags").read_text().splitlines()
    flags += ["--enable-logging=stderr", f"--user-data-dir={page.parent / 'profile'}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = ["timeout", "300", "chromium", *flags, "--window-size=1300,900", page.as_uri()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
        seen = next(
            filter(None, (re.search(r"drawn (\d+) (\d+)", line) for line in browser.stderr or ()))
        )
        browser.terminate()
        browser.communicate()
    return [int(ms) / 1e3 for ms in seen.groups()]


def report() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        hour = ["--set", "path.laps=45", "--set", "duration=3600"]
        done = run("truekeel", "simulate", "rectangle", *hour, "--out", folder)
        yield Row("simulate-hour", done.cpu_s, "s", peak_mb=done.peak_mb, note="with its files")
        page = Path(folder, "report.html")
        yield Row("report-hour", page.stat().st_size / 1e6, "MB", limit=15)
        if shutil.which("chromium"):
            first, every = opening_s(page)
            note = f"until the last plot is drawn; the first after {first:.2f} s"
            yield Row("report-hour-opens", every, "s", limit=3, note=note)


BENCHMARKS = {"campaign": campaign, "help": start_up, "report": report}
