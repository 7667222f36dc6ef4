import csv
import math
import random

import pytest

HEADER = "time,u,v,w,roll,pitch,yaw,depth"


def write(path, rows, header=HEADER):
    lines = [",".join("" if cell is None else repr(cell) for cell in row) for row in rows]
    path.write_text("\n".join([header, *lines]) + "\n")
    return path


def read(path):
    with path.open() as file:
        return [{k: float(v or "nan") for k, v in row.items()} for row in csv.DictReader(file)]


def circle(rate=10, seconds=120):
    """0.5 m/s round a circle of 5 m, from north through east, sinking at 2 cm/s."""
    times = [i / rate for i in range(round(seconds * rate) + 1)]
    return [[t, 0.5, 0, 0.02, 0, 0, math.remainder(0.1 * t, math.tau), 2 + 0.02 * t] for t in times]


def miss(row):
    angle = 0.1 * row["time"]
    on_circle = (5 * math.sin(angle), 5 - 5 * math.cos(angle), 2 + 0.02 * row["time"])
    return math.dist((row["x"], row["y"], row["z"]), on_circle)


def rms(values):
    return math.sqrt(sum(value**2 for value in values) / len(values))


@pytest.fixture
def navigate(cli, tmp_path):
    def run(rows, *options, header=HEADER):
        log = write(tmp_path / "log.csv", rows, header)
        run.result = cli.json("navigate", log, "--out", "track.csv", *options)
        return read(tmp_path / "track.csv")

    return run


@pytest.mark.parametrize(("rate", "within"), [(50, 0.005), (5, 0.005), (1, 0.03), (0.25, 0.4)])
def test_follows_a_circle_from_the_origin_at_any_rate(navigate, rate, within):
    rows = circle(rate)
    track = navigate(rows)
    assert [row["time"] for row in track] == [row[0] for row in rows]
    assert (track[0]["x"], track[0]["y"]) == (0, 0)
    assert max(map(miss, track)) < within
    assert track[-1]["sd_x"] > track[2]["sd_x"] > 0
    assert navigate.result["distance_m"] == pytest.approx(60, rel=0.01)


def test_pitch_turns_surge_into_depth(navigate):
    rows = [[i / 10, 1, 0, 0, 0, -math.pi / 6, math.pi / 2, 1 + i / 20] for i in range(101)]
    end = navigate(rows)[-1]
    assert (end["x"], end["y"], end["z"]) == pytest.approx((0, 10 * math.sqrt(0.75), 6), abs=0.01)


def test_sharp_corners_are_not_taken_for_outliers(navigate):
    rows = [[i / 10, 0.5, 0, 0, 0, 0, math.pi / 2 * (i // 200), 2] for i in range(600)]
    end = navigate(rows)[-1]
    assert math.dist((end["x"], end["y"]), (0, 10)) < 0.08
    assert navigate.result["rejected"]["attitude"] == 0


@pytest.mark.parametrize("lost", [0, None])
def test_lost_lock_and_spikes_are_bridged(navigate, lost):
    rows = circle()
    for row in rows[300:380]:
        row[1:4] = [lost] * 3
    rows[700][1] = 5
    rows[800][6] += 2
    rows[900][7] = 0
    track = navigate(rows)
    assert max(map(miss, track)) < 0.1
    assert track[379]["sd_x"] > 2 * track[299]["sd_x"]
    assert navigate.result["without_lock_s"] == pytest.approx(7, abs=0.3)


def test_a_vehicle_that_slows_to_rest_stays_there(navigate):
    rows = [[i / 10, max(0, 0.5 - i / 100), 0, 0, 0, 0, 0, 2] for i in range(600)]
    assert navigate(rows)[-1]["x"] == pytest.approx(1.25, abs=0.01)
    assert navigate.result["without_lock_s"] == 0


def test_a_sudden_stop_is_ambiguous_and_says_so(cli, navigate):
    rows = [[i / 10, 0.5 * (i < 100), 0, 0, 0, 0, 0, 2] for i in range(300)]
    end = navigate(rows, "--set", "navigator.trust_zeros=true")[-1]
    assert end["x"] == pytest.approx(5, abs=0.06)
    assert "200 DVL samples of exactly zero" in cli("navigate", "log.csv").stderr


def test_sensors_far_noisier_than_declared_do_not_bend_the_track(navigate):
    noise = random.Random(2)
    rows = [[row[0], *(noise.gauss(value, 0.08) for value in row[1:])] for row in circle()]
    assert max(map(miss, navigate(rows))) < 0.8


def test_a_short_gap_is_coasted_and_a_long_one_adds_only_doubt(navigate):
    def end_after(gap):
        times = [i / 10 + gap * (i > 100) for i in range(201)]
        end = navigate([[time, 0.5, 0, 0, 0, 0, 0, 2] for time in times])[-1]
        assert navigate.result["without_lock_s"] == pytest.approx(gap, abs=0.2)
        assert navigate.result["distance_m"] == pytest.approx(end["x"], abs=0.1)
        return end

    assert end_after(10)["x"] == pytest.approx(15, abs=0.1)
    assert end_after(600)["x"] == pytest.approx(10, abs=0.1)
    assert end_after(600)["sd_x"] > 100


def test_a_gyro_in_its_own_axes_reveals_the_compass_deviation(navigate):
    noise = random.Random(3)
    rows = circle(20)
    for row in rows:
        row[6] += math.radians(1.5) * math.sin(row[6]) + noise.gauss(0, 0.005)
        row += [noise.gauss(value, 0.002) for value in (0, 0, -0.1, 0, 0.05, 9.8)]
    options = ("--mount", "FLU", "--set", "sensors.gyro.noise=0.002")
    navigate(rows, *options, header=HEADER + ",wx,wy,wz,ax,ay,az")
    assert "imu" in navigate.result["used"]
    assert navigate.result["calibration"]["deviation_deg"][1] == pytest.approx(1.5, abs=0.3)


def test_water_track_gives_the_current(navigate):
    rows = [[i / 5, 0.5, 0, 0, 0, 0, 0, 2, 0.2, 0.1, 0] for i in range(150)]
    end = navigate(rows, header=HEADER + ",water_u,water_v,water_w")[-1]
    assert (end["current_north"], end["current_east"]) == pytest.approx((0.3, -0.1), abs=0.01)
    assert end["x"] == pytest.approx(14.9, abs=0.02)


def test_fixes_set_the_frame_calibrate_and_smooth(navigate, tmp_path):
    noise = random.Random(1)
    rows = circle(5, 600)
    for i, row in enumerate(rows):
        angle = 0.1 * row[0]
        row[1:4] = [1.01 * value + noise.gauss(0, 0.01) for value in row[1:4]]
        row[6] += math.radians(1.5) * math.sin(angle) + noise.gauss(0, 0.005)
        wild = 20 if i % 100 == 0 else 0
        fix = [105 + 5 * math.sin(angle) + wild, 5 - 5 * math.cos(angle)]
        row += [noise.gauss(value, 0.3) for value in fix] if i % 5 == 0 else [None, None]

    def error(*options):
        track = navigate(rows, *options, header=HEADER + ",fix_x,fix_y")
        return rms([miss({**row, "x": row["x"] - 105}) for row in track])

    filtered = error("--save-calibration", "found.toml", "--report", "track.html")
    assert navigate.result["rejected"]["fix"] >= 30
    assert filtered < 0.15
    assert error("--smooth") < 0.7 * filtered
    assert "Path from above" in (tmp_path / "track.html").read_text()

    unaided = [row[:8] for row in rows]
    plain = miss(navigate(unaided)[-1])
    calibrated = miss(navigate(unaided, "--set", "navigator.calibration=./found.toml")[-1])
    assert calibrated < 0.5 * plain


def test_logged_thrust_carries_the_hull_through_a_loss_of_lock(cli, navigate, tmp_path):
    cli(
        "simulate",
        "rectangle",
        "--with",
        "pid",
        "--set",
        "vehicle=bluerov2-heavy",
        "--out",
        "run",
        "--set",
        "vehicle.tether=none",
    )
    truth = read(tmp_path / "run/trace.csv")
    names = ["time", "u", "v", "w", "roll", "pitch", "yaw", "z"]
    demands = [f"demand_{i}" for i in range(1, 9)]
    rows = [[row[name] for name in names + demands] for row in truth]
    for row in rows:
        if 40 < row[0] < 60:
            row[1:4] = [None] * 3

    def error(*options):
        end = navigate(rows, *options, header=",".join([HEADER, *demands]))[-1]
        moved = [truth[-1][axis] - truth[0][axis] for axis in "xy"]
        return math.dist((end["x"], end["y"]), moved)

    modelled = error("--vehicle", "bluerov2-heavy")
    assert "hull model" in navigate.result["used"]
    assert modelled < 0.5 * error()


def test_no_file_of_a_log_is_overwritten(cli, tmp_path):
    (tmp_path / "dive").mkdir()
    before = write(tmp_path / "dive" / "log.csv", circle(seconds=5)).read_text()
    assert "overwritten" in cli.refuses("navigate", "dive", "--out", "dive/log.csv")
    start = ("--vehicle", "bluerov2-heavy")
    assert "overwritten" in cli.refuses("identify", "dive", *start, "--report", "dive/log.csv")
    assert (tmp_path / "dive" / "log.csv").read_text() == before


def test_refusals_name_the_cause(cli, tmp_path):
    rows = circle(seconds=20)
    log = write(tmp_path / "log.csv", rows)
    assert "replace the log" in cli.refuses("navigate", "log.csv", "--out", "./log.csv")
    assert "noise" in cli.refuses("navigate", log, "--set", "sensors.dvl.nose=1")
    assert "missing.csv" in cli.refuses("navigate", "missing.csv")
    write(log, [[*row[:7], -5] for row in rows])
    assert "positive downwards" in cli.refuses("navigate", log)
    write(log, [[row[0], 500, *row[2:]] for row in rows])
    assert "m/s" in cli.refuses("navigate", log)
    write(log, rows + rows)
    assert "log.csv" in cli.refuses("navigate", log)
    write(log, [[row[0], None, None, None, *row[4:]] for row in rows])
    assert "log.csv" in cli.refuses("navigate", log)


def test_a_real_log_without_a_dvl_is_refused(cli, data):
    assert "dvl" in cli.refuses("navigate", data / "formats/ardusub_logs/small.tlog").lower()
