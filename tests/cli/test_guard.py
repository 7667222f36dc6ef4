"""train and detect, on made-up driving whose answers are known and on real recordings."""

import csv
import json
import math
import random
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest

QUICK = ["--set", "network.units=8", "--set", "training.steps=30"]
FIXTURE = Path(__file__).parents[1] / "guard" / "format-1.guard"
BIN = Path(__file__).parents[2] / "build" / "bin"


def driving(seconds, seed=0, roll=lambda t: 0, gravity=9.81):
    """Rows of an IMU that shakes, and rolls as told."""
    noise = random.Random(seed)
    rows = []
    for i in range(round(seconds * 100)):
        t = i / 100
        gyro = [(roll(t + 0.005) - roll(t - 0.005)) / 0.01, 0, 0.2 * math.sin(t)]
        gyro[2] *= abs(roll(t)) < 1e-9
        accel = [0, gravity * math.sin(roll(t)), gravity * math.cos(roll(t))]
        gyro = [each + noise.uniform(-0.02, 0.02) for each in gyro]
        rows.append([t, *gyro, *(each + gravity * noise.uniform(-0.05, 0.05) for each in accel)])
    return rows


def falls(*starts):
    """Over to 80 degrees in a second, lying for three, and up again in one."""
    return lambda t: sum(1.4 * max(0, min(t - start, 1, start + 5 - t)) for start in starts)


def write(path, rows):
    lines = [",".join(f"{value:.6f}" for value in row) for row in rows]
    path.write_text("\n".join(["time,wx,wy,wz,ax,ay,az", *lines, ""]))
    return path


def train(out, *arguments):
    command = [BIN / "truekeel", "train", *arguments, "--out", out, "--json"]
    return json.loads(subprocess.check_output(list(map(str, command))))


@pytest.fixture(scope="module")
def nominal(tmp_path_factory):
    return write(tmp_path_factory.mktemp("nominal") / "nominal.csv", driving(60))


@pytest.fixture(scope="module")
def guard(nominal):
    return train(nominal.with_name("guard"), nominal, *QUICK)["guard"]


def stop_times(cli, *arguments):
    return [stop["time_s"] for stop in cli.json("detect", *arguments)["stops"]]


def test_replay_rearms_after_five_clear_seconds(cli, tmp_path, guard):
    log = write(tmp_path / "falls.csv", driving(40, 1, falls(5, 12, 30)))
    found = cli.json("detect", log, "--guard", guard)
    assert [int(stop["time_s"]) for stop in found["stops"]] == [5, 30]
    assert found["stops"][0]["time_ns"] == round(found["stops"][0]["time_s"] * 1e9)
    assert found["duration_s"] == pytest.approx(40)
    assert set(found["stops_by_detector"]) >= {"combined", "forecast", "tilt", "margin"}
    assert len((tmp_path / "out/detect/stops.csv").read_text().splitlines()) == 3
    assert "Measured against forecast" in (tmp_path / found["report"]).read_text()


def test_hold_last_error_is_the_plain_sum(cli, tmp_path, guard):
    rows = driving(5, 2)
    found = cli.json("detect", write(tmp_path / "log.csv", rows), "--guard", guard)
    errors = [abs(rows[i + k][3] - rows[i][3]) for i in range(24, 495) for k in range(1, 6)]
    assert found["forecast_mae"]["hold_last"]["wz"] == pytest.approx(statistics.mean(errors), 1e-3)


def test_events_are_scored_one_stop_at_a_time(cli, tmp_path, guard):
    log = write(tmp_path / "falls.csv", driving(60, 1, falls(5, 20, 35)))
    (tmp_path / "tips.csv").write_text(
        "File;Time\nfalls.csv;19,9\nfalls;6\nother.csv;36\nfalls;55\n"
    )
    found = cli.json("detect", log, "--guard", guard, "--events", "tips.csv")
    outcomes = [each["outcome"] for each in found["events"] if each["detector"] == "combined"]
    assert outcomes == ["in time", "late", "missed"]
    assert found["scores"]["combined"]["false_stops"] == 1
    for time_s in ("soon", "1430"):
        (tmp_path / "bad.csv").write_text(f"time,file\n6,falls\n{time_s},falls\n")
        assert "bad.csv:3" in cli.refuses("detect", log, "--guard", guard, "--events", "bad.csv")


def test_bursts_wild_samples_and_jumps_change_no_stop(cli, tmp_path, guard):
    rows = driving(30, 3, falls(20))
    (expected,) = stop_times(cli, write(tmp_path / "even.csv", rows), "--guard", guard)
    rows[500][1], rows[700][5] = 30, 150
    for i, row in enumerate(rows):
        row[0] = (i // 10 * 10 + 9) / 100 - (9 - i % 10) * 1e-4 + (1.4 if i >= 1000 else 0)
    found = cli.json("detect", write(tmp_path / "rough.csv", rows), "--guard", guard)
    assert [stop["time_s"] for stop in found["stops"]] == [pytest.approx(expected + 1.45, abs=0.06)]
    assert (found["gaps"], found["wild_samples"]) == (1, 2)


def test_a_frozen_imu_is_a_stop(cli, tmp_path, guard):
    rows = driving(10)
    rows[500:] = [[row[0], *rows[500][1:]] for row in rows[500:]]
    (stop,) = cli.json("detect", write(tmp_path / "log.csv", rows), "--guard", guard)["stops"]
    assert (stop["reason"], stop["time_s"]) == ("IMU frozen", 5.25)


def test_another_mounting_is_refused_until_declared(cli, tmp_path, guard):
    rows = driving(20, 1, falls(10))
    expected = stop_times(cli, write(tmp_path / "up.csv", rows), "--guard", guard)
    flipped = [[t, wx, -wy, -wz, ax, -ay, -az] for t, wx, wy, wz, ax, ay, az in rows]
    log = write(tmp_path / "down.csv", flipped)
    assert "--mount" in cli.refuses("detect", log, "--guard", guard)
    assert "down.csv" in cli.refuses("train", "up.csv", log, "--out", "mixed", *QUICK)
    assert stop_times(cli, log, "--guard", guard, "--mount", "forward,right,down") == expected


def test_gravity_must_be_the_guards(cli, tmp_path, guard):
    in_g = write(tmp_path / "g.csv", driving(20, gravity=1))
    assert "--units" in cli.refuses("detect", in_g, "--guard", guard)
    moon = write(tmp_path / "moon.csv", driving(20, gravity=1.62))
    assert "vehicle.gravity" in cli.refuses("train", moon, "--out", "lunar", *QUICK)
    cli("train", moon, "--out", "lunar", "--set", "vehicle.gravity=1.62", *QUICK)
    assert stop_times(cli, moon, "--guard", "lunar") == []


def test_edge_limits_need_a_mounting(cli, tmp_path, nominal):
    (tmp_path / "cart.toml").write_text("wheelbase = 1\ntrack = 0.6\ncentre_of_mass = [0, 0, 0.4]")
    command = ["train", nominal, "--vehicle", "cart.toml", "--out", "cart", *QUICK]
    assert "--mount" in cli.refuses(*command)
    assert cli.json(*command, "--mount", "left,back,up")["limits_from"] == "vehicle"
    log = write(tmp_path / "fall.csv", driving(10, 1, falls(4)))
    assert cli.json("detect", log, "--guard", "cart")["stops"][0]["reason"] == "tipping forwards"


def test_a_fall_in_the_training_logs_is_left_out(cli, tmp_path):
    log = write(
        tmp_path / "log.csv",
        driving(80, 1, lambda t: falls(50)(t) + 0.03 * (t - 30) * (30 < t < 51)),
    )
    trained = cli.json("train", log, "--out", "guard", *QUICK)
    (left_out,) = trained["left_out"]
    assert left_out["why"] == "tipped over"
    assert left_out["from_s"] < 30 and left_out["until_s"] > 55
    assert trained["calibration"]["margin"]["threshold"]["smooth"] < math.radians(20)
    assert "this driving alone" in trained["remarks"][0]


@pytest.mark.parametrize(("last_save", "joins"), [(5.9, True), (6.9, False)])
def test_a_detector_learned_from_tips_joins_only_if_it_wins(cli, tmp_path, last_save, joins):
    def sinks_then_falls(seed):
        return [[*row[:6], row[6] - 3 * (5.4 < row[0] < 6)] for row in driving(9, seed, falls(6))]

    nominal = write(tmp_path / "nominal.csv", driving(300, 9))
    logs = [write(tmp_path / f"tip{i}.csv", sinks_then_falls(i)) for i in range(6)]
    rows = [f"{log.name},7,{last_save}" for log in logs]
    (tmp_path / "tips.csv").write_text("\n".join(["file,time,last_save", *rows]))
    options = ["--events", "tips.csv", "--out", "g", "--set", "learned.steps=100", *QUICK]
    options += ["--false-stops-per-h", "200"]
    members = cli.json("train", nominal, *logs, *options)["calibration"]["combined"]["members"]
    assert ("learned" in [member["detector"] for member in members]) == joins
    assert stop_times(cli, logs[0], "--guard", "g", "--with", "learned")[0] < 7
    assert "three tips" in cli.refuses("train", nominal, logs[0], *options)


def test_bad_input_is_refused_with_nothing_written(cli, tmp_path, nominal, guard):
    short = write(tmp_path / "short.csv", driving(3))
    (tmp_path / "cut").write_bytes(Path(guard).read_bytes()[:-9])
    (tmp_path / "row.csv").write_text(nominal.read_text() + "60,1,2,x,4,5,6\n61,1,2,3,4,5,6\n")
    rocking = driving(20, roll=lambda t: 0.2 * math.sin(t))
    write(tmp_path / "reversed.csv", [[t, -wx, *rest] for t, wx, *rest in rocking])
    write(tmp_path / "dead.csv", [[row[0], 0, 0, 0, *row[4:]] for row in rocking])
    write(tmp_path / "slanted.csv", driving(20, roll=lambda t: 0.35))
    for arguments, words in [
        (["train", "slanted.csv", "--out", "g"], "20 degrees off"),
        (["train", "reversed.csv", "--out", "g"], "reversed.csv: the gyro turns against"),
        (["train", "dead.csv", "--out", "g"], "dead.csv: the gyro never changes"),
        (["train", "absent.csv", "--out", "g"], "absent.csv"),
        (["train", short, "--out", "g"], "at least 10 s"),
        (["train", short, "--out", short], "overwritten"),
        (["train", nominal, "--out", "g", "--set", "network.unit=4"], "network.units"),
        (["train", nominal, "--out", "g", "--set", "scored_channels=yaw"], "wx, wy"),
        (["train", nominal, "--out", "g", "--resume"], "g.checkpoint"),
        (["detect", nominal, "--guard", "cut"], "cut"),
        (["detect", nominal, "--guard", guard, "--with", "tlit"], "tilt"),
        (["detect", "row.csv", "--guard", guard], "row.csv:6002"),
    ]:
        assert words in cli.refuses(*arguments)


def test_an_interrupted_training_resumes_to_the_same_guard(cli, tmp_path, nominal):
    longer = [nominal, "--set", "network.units=16", "--set", "training.steps=1000", "--jobs", "1"]
    longer += ["--set", "training.patience=20"]
    with subprocess.Popen([cli.path, "train", *longer, "--out", tmp_path / "broken"]) as running:
        while not (tmp_path / "broken.checkpoint").exists() and running.poll() is None:
            time.sleep(0.002)
        running.send_signal(signal.SIGINT)
    assert not (tmp_path / "broken").exists()
    cli("train", *longer, "--out", "broken", "--resume")
    cli("train", *longer, "--out", "whole")
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "whole").read_bytes()
    assert not list(tmp_path.glob("*.checkpoint"))


def test_networks_search_and_precision_reach_the_guard(cli, nominal):
    options = ["train", nominal, "--out", "g", *QUICK, "--set", "training.batch=16"]
    searched = cli.json(*options, "--network", "lstm", "--search", 2)
    assert (searched["network"]["architecture"], searched["trials"]) == ("lstm", 2)
    exact, int8 = (
        cli.json(*options, "--precision", name)["calibration"]["forecast"]["threshold"]["smooth"]
        for name in ("float", "int8")
    )
    assert exact != int8
    assert exact == pytest.approx(int8, rel=0.05)


def test_a_guard_file_of_format_1_still_decides_alike(cli, tmp_path):
    log = write(tmp_path / "fall.csv", driving(10, 1, falls(4)))
    found = cli.json("detect", log, "--guard", FIXTURE)
    (stop,) = found["stops"]
    assert (stop["reason"], stop["time_s"]) == ("tipping right", pytest.approx(4.19, abs=0.03))
    assert found["forecast_mae"]["network"]["wz"] == pytest.approx(0.044022, rel=1e-3)


def test_a_guard_file_of_version_0_2_still_decides_alike(cli, tmp_path):
    log = write(tmp_path / "fall.csv", driving(10, 1, falls(4)))
    guard = Path(__file__).parents[1] / "fixtures" / "asguard-0.2.guard"
    assert stop_times(cli, log, "--guard", guard) == [pytest.approx(4.5, abs=0.03)]


def test_the_husky_is_forecast_well_and_never_stopped(cli, data):
    logs = sorted(data.glob("borealtc/*/imu_*.csv"))
    left_out = logs[::5]
    kept = [log for log in logs if log not in left_out]
    cli("train", *kept, "--out", "logs")
    found = cli.json("detect", *left_out, "--guard", "logs")
    assert found["forecast_mae"]["network"]["wz"] < 0.87 * found["forecast_mae"]["hold_last"]["wz"]
    assert found["stops"] == []
    cli("train", *kept, "--out", "husky", "--vehicle", "husky", *QUICK)
    assert stop_times(cli, *left_out, "--guard", "husky") == []


def test_every_scooter_fall_is_caught_and_no_ride_stopped(cli, data):
    segments = data / "scooter" / "segments"
    riding = sorted(segments.glob("*_riding_*"))
    cli("train", *riding, "--out", "all", "--set", "training.steps=500")
    with (data / "scooter" / "events.csv").open() as events:
        impacts = [(row["file"], float(row["t_impact"])) for row in csv.DictReader(events)]

    def warnings(*options):
        return [
            min((impact - t for t in stop_times(cli, segments / file, *options)), key=abs)
            for file, impact in impacts
        ]

    assert max(map(abs, warnings("--guard", "all", "--with", "forecast"))) < 0.5
    leads = warnings("--guard", "all")
    assert min(leads) > 0.3 and max(leads) < 1 and statistics.median(leads) >= 0.4
    for recording in {log.name[:2] for log in riding}:
        left_out = [log for log in riding if log.name.startswith(recording)]
        cli("train", *(log for log in riding if log not in left_out), "--out", "rest", *QUICK)
        assert stop_times(cli, *left_out, "--guard", "rest") == []
