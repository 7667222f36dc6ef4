"""Killed commands, full disks, damaged guard files, and names that look like markup or formulas."""

import csv
import fcntl
import os
import random
import resource
import shlex
import signal
import struct
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest

BIN = Path(__file__).parents[2] / "build" / "bin"
GUARD = Path(__file__).parents[1] / "guard" / "format-1.guard"
SHORT = "--set duration=3 --set scored_from=0"
QUICK = "--set network.units=8 --set training.steps=4"
SENSORS = "--columns u=dvl_u,v=dvl_v,w=dvl_w,depth=gauge_depth"
CAMPAIGN = 'scenario = "helix"\nseeds = "0:3"\nset = { duration = 3, scored_from = 0 }\n'
WRITERS = {
    "simulate": f"helix {SHORT} --mcap --out out",
    "compare": f"helix {SHORT} --seeds 0:2 --out out",
    "tune": f"helix {SHORT} --with pid --budget 20 --runs 1 --out out/gains.toml",
    "campaign": "{0}/campaign.toml --out out",
    "reproduce": "rov --set seeds=0:1 --out out",
    "train": f"{{0}}/drive/imu.csv {QUICK} --out out/guard",
    "detect": "{0}/drive/imu.csv --guard {0}/guard --out out",
    "inspect": "{0}/drive/imu.csv --out out",
    "convert": "{0}/drive/imu.csv --out out/imu.csv",
    "navigate": f"{{0}}/dive/trace.csv {SENSORS} --out out/track.csv --report out/track.html"
    " --save-calibration out/calibration.toml",
    "identify": "{0}/dive/trace.csv --vehicle bluerov2-heavy --out out/fitted.toml",
}
MARKUP = "<img src=x><a href='injected'>"
FORMULA = "=1+cmd|' x'!A0"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "campaign.toml").write_text(CAMPAIGN)
    for line in [
        "simulate nominal --with none --out drive",
        "simulate manoeuvre --set vehicle=bluerov2-heavy --set duration=100 --out dive",
        f"train drive/imu.csv {QUICK} --out guard",
    ]:
        subprocess.run([BIN / "truekeel", *line.split()], cwd=folder, check=True)
    return folder


def kill_at(event, folder):
    """Has the kernel kill this process at the first such event in the folder."""
    watch = os.open(folder, os.O_RDONLY)
    os.set_inheritable(watch, True)
    fcntl.fcntl(watch, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(watch, fcntl.F_NOTIFY, event)


def fill_disk_at(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_writing_command_is_listed(cli):
    commands = (Path(__file__).parents[2] / "docs" / "commands.md").read_text().split("\n## ")[1:]
    assert {text.split()[0] for text in commands if "`--out`" in text} == set(WRITERS)


@pytest.mark.parametrize("command", WRITERS)
def test_a_kill_or_a_full_disk_leaves_earlier_files_whole(cli, inputs, command):
    if command == "reproduce" and os.environ.get("TRUEKEEL_SWEEP") != "full":
        pytest.skip("takes 20 s; TRUEKEEL_SWEEP=full runs it")
    arguments = [command, *shlex.split(WRITERS[command].format(inputs))]
    out = cli.folder / "out"
    cli(*arguments)
    finished = files_in(out)
    stale = b"# Written by truekeel earlier"
    earlier = {path: new if path.suffix == ".jsonl" else stale for path, new in finished.items()}

    def break_off(status, trouble):
        for path in files_in(out):
            path.unlink()
        for path, old in earlier.items():
            path.write_bytes(old)
        done = cli(*arguments, status=status, preexec_fn=trouble, close_fds=False)
        left = files_in(out)
        assert all(left[path] in (earlier[path], finished[path]) for path in earlier)
        assert any(left[path] == stale for path in earlier)
        return done.stderr, set(left) - set(earlier)

    _, strays = break_off(-signal.SIGKILL, lambda: kill_at(fcntl.DN_MODIFY, out))
    assert all(path.match(".*.part") for path in strays)
    message, strays = break_off(1, lambda: fill_disk_at(max(map(len, finished.values())) // 2))
    assert "cannot be written: File too large" in message
    assert all(path.suffix == ".checkpoint" for path in strays)


def test_a_campaign_goes_on_after_a_full_disk(cli, inputs):
    arguments = ["campaign", inputs / "campaign.toml", "--jobs", 1, "--out"]
    whole = cli.json(*arguments, "whole")
    size = (cli.folder / "whole" / "results.jsonl").stat().st_size
    done = cli(*arguments, "cut", status=1, preexec_fn=lambda: fill_disk_at(size - 10))
    assert "results.jsonl" in done.stderr
    resumed = cli.json(*arguments, "cut")
    assert (resumed["resumed"], resumed["metrics"]) == (2, whole["metrics"])


def test_a_cut_or_corrupt_guard_file_is_refused(cli, inputs):
    good = GUARD.read_bytes()
    header_end = 8 + int.from_bytes(good[:8], "little")
    choose = random.Random(0)
    cuts = [
        0,
        7,
        8,
        header_end - 1,
        header_end,
        len(good) - 1,
        *choose.sample(range(len(good)), 30),
    ]
    damaged = [good[:cut] for cut in cuts] + [good + b"\0", good[:-64] + bytes(64)]
    for at in [*range(8), *choose.sample(range(len(good)), 80)]:
        damaged.append(good[:at] + bytes([good[at] ^ 1 << choose.randrange(8)]) + good[at + 1 :])
    for i, content in enumerate(damaged):
        (cli.folder / "bad.guard").write_bytes(content)
        command = ["detect", inputs / "drive" / "imu.csv"] if i % 2 else ["simulate", "kerb"]
        assert "bad.guard" in cli.refuses(*command, "--guard", "bad.guard")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, _attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def bag_with_topic(topic):
    def text(value):
        return struct.pack("<I", len(value)) + value.encode()

    records = [
        (3, b"\1\0" + text("sensor_msgs/msg/Imu") + text("ros2msg") + text("")),
        (4, b"\1\0\1\0" + text(topic) + text("cdr") + text("")),
    ]
    for i in range(100):
        header = struct.pack("<HIQQ4sIII4x", 1, i, i, i, b"\0\1\0\0", 1, i * 10**7, 1)
        records.append((5, header + struct.pack("<37d", *[0] * 27, 9.81, *[0] * 9)))
    body = b"".join(struct.pack("<BQ", op, len(data)) + data for op, data in records)
    return b"\x89MCAP0\r\n" + body


@pytest.mark.parametrize("name", [MARKUP, FORMULA])
def test_a_name_stays_text_in_every_report_and_csv(cli, inputs, name):
    inner = f"{name}</script>{MARKUP}"
    imu, dive, scenario = f"{name}.csv", f"{name} dive.csv", f"{name}.toml"
    (cli.folder / imu).write_bytes((inputs / "drive" / "imu.csv").read_bytes())
    with (cli.folder / imu).open("a") as log:  # The IMU freezes, which is a stop.
        log.writelines(f"{100 + i / 100},0,0,0,0,0,9.8\n" for i in range(300))
    (cli.folder / dive).write_bytes((inputs / "dive" / "trace.csv").read_bytes())
    (cli.folder / "topic.mcap").write_bytes(bag_with_topic(inner))
    (cli.folder / scenario).write_text('base = "arm-hold"\nduration = 3\nscored_from = 0')
    (cli.folder / "c.toml").write_text(
        CAMPAIGN + f'vary = [{{ key = "scenario", values = ["{scenario}", "{inner}"] }}]'
    )
    reports = [
        cli.json(*arguments)["report"]
        for arguments in [
            ["simulate", scenario],
            ["compare", scenario, "--seeds", "0:2"],
            ["campaign", "c.toml", "--out", "campaign"],
            ["train", imu, *QUICK.split(), "--out", f"{name}.guard"],
            ["detect", imu, "--guard", inputs / "guard"],
            ["inspect", "topic.mcap", "--plot"],
            ["navigate", dive, *SENSORS.split(), "--report", "track.html"],
        ]
    ]
    for report in reports:
        page = Page(cli.folder / report)
        assert name in page.text, report
        assert not page.tags & {"img", "a"}, report

    named = 0
    for sheet in cli.folder.glob("*/**/*.csv"):
        with sheet.open() as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert not any(cell.startswith("=") for cell in cells), sheet
        named += any(name in cell for cell in cells)
    assert named >= 3
