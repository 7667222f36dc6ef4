import bisect
import csv

import pytest
import tomllib

WRONG = (
    "hull.added_mass=[3, 12, 9, 0.1, 0.25, 0.1]",
    "hull.linear_damping=[5, 10, 15, 0.3, 0.3, 0.3]",
    "hull.quadratic_damping=[70, 120, 300, 2, 1, 0.7]",
    "hull.net_buoyancy=2",
    "hull.centre_of_buoyancy=[0.002, 0, -0.02]",
    "thruster.lag=0.2",
)


def changes(*settings):
    return [word for setting in settings for word in ("--set", setting)]


def dive(cli, folder, vehicle, seconds, seed=0, *more):
    """In the tank, with the preset itself as the truth."""
    settings = changes(f"vehicle={vehicle}", f"duration={seconds}", "sea.model_error=0", *more)
    cli("simulate", "manoeuvre", *settings, "--seed", seed, "--out", folder)
    return f"{folder}/trace.csv"


def at(table, key):
    for part in key.split("."):
        table = table[int(part) if part.isdigit() else part]
    return table


def rewrite(source, target, columns):
    """A new CSV whose columns are each a function of the old row."""
    with source.open() as old, target.open("w") as new:
        writer = csv.writer(new)
        writer.writerow(columns)
        writer.writerows([cell(row) for cell in columns.values()] for row in csv.DictReader(old))


def pulse_width(cell, curve):
    """ArduSub counts each of the preset's thrusters the other way."""
    if not cell:
        return ""
    thrusts, commands = curve["thrusts"], curve["commands"]
    i = min(max(bisect.bisect(thrusts, float(cell)), 1), len(thrusts) - 1)
    share = (float(cell) - thrusts[i - 1]) / (thrusts[i] - thrusts[i - 1])
    return round(1500 - 400 * (commands[i - 1] + share * (commands[i] - commands[i - 1])))


def fit_from_a_poor_guess(cli, *settings):
    log = dive(cli, "dive", "bluerov2-heavy", 600, 0, *settings)
    start = ("--vehicle", "bluerov2-heavy", *changes(*WRONG))
    return cli.json("identify", log, *start, "--out", "fit.toml")


def test_ten_minutes_recover_a_vehicle_from_a_poor_guess(cli):
    found = fit_from_a_poor_guess(cli)
    truth = tomllib.loads((cli.folder / "dive" / "settings.toml").read_text())["vehicle"]
    written = tomllib.loads((cli.folder / "fit.toml").read_text())

    keys = [
        f"hull.{name}.{axis}" for name in ("added_mass", "quadratic_damping") for axis in range(6)
    ]
    keys += [f"hull.linear_damping.{axis}" for axis in (0, 2, 4)]
    for key in [*keys, "hull.centre_of_buoyancy.2", "thruster.lag"]:
        assert at(written, key) == pytest.approx(at(truth, key), rel=0.1), key
    assert written["hull"]["net_buoyancy"] == pytest.approx(-0.98, abs=0.2)
    assert written["tether"] == truth["tether"]
    for each in found["parameters"]:
        assert each["low"] <= each["value"] <= each["high"] or each["verdict"] == "undetermined"
    for channel in found["held_out"].keys() - {"pitch"}:
        assert found["held_out"][channel]["r_squared"] > 0.9, channel
    cli("simulate", "arm-hold", "--set", "vehicle=./fit.toml")


def test_the_fit_forecasts_the_pieces_held_out(cli):
    """On one heading. Over the whole turn even the true vehicle explains under half of the pitch."""
    found = fit_from_a_poor_guess(cli, "path.helix.turns=0.01", "path.helix.descent=0")
    for channel, check in found["held_out"].items():
        # The tether's tugs, which no hull model foresees, tilt so light a vehicle.
        assert check["r_squared"] > (0.75 if channel in ("roll", "pitch") else 0.9), channel
        assert check["rms"] < check["rms_before"] / 2, channel


def test_a_passive_axis_is_named_and_keeps_its_values(cli):
    log, other = dive(cli, "a", "sy-ii", 120), dive(cli, "b", "sy-ii", 35, seed=1)
    found = cli.json(
        "identify", log, "--held-out", other, "--vehicle", "sy-ii", "--out", "fit.toml"
    )
    assert "Quadratic damping, roll" in found["undetermined"]
    assert "Added mass, surge" not in found["undetermined"]
    assert tomllib.loads((cli.folder / "fit.toml").read_text())["hull"]["quadratic_damping"][3] == 8
    assert found["held_out_s"] == pytest.approx(30, abs=1)
    assert found["held_out"]["u"]["r_squared"] > 0.9


def test_pulse_widths_without_a_dvl_still_give_heave_and_yaw(cli):
    log = dive(cli, "dive", "bluerov2-heavy", 220)
    names = {"time": "time", "depth": "gauge_depth"}
    names |= {angle: f"compass_{angle}" for angle in ("roll", "pitch", "yaw")}
    columns = {new: lambda row, old=old: row[old] for new, old in names.items()}
    curve = cli.json("presets", "t200")["settings"]
    for i in range(1, 9):
        columns[f"pwm{i}"] = lambda row, i=i: pulse_width(row[f"demand_{i}"], curve)
    rewrite(cli.folder / log, cli.folder / "plain.csv", columns)
    found = cli.json("identify", "plain.csv", "--vehicle", "bluerov2-heavy", *changes(*WRONG))
    values = {each["key"]: each["value"] for each in found["parameters"]}
    assert values["hull.added_mass.5"] == pytest.approx(0.222, rel=0.15)
    assert values["hull.quadratic_damping.2"] == pytest.approx(190, rel=0.2)
    assert "u" not in found["held_out"]


def test_thrusters_that_point_the_wrong_way_are_refused(cli):
    log = dive(cli, "dive", "bluerov2-heavy", 100)
    reversed_ = changes(*(f"thrusters.{i}.direction=[0, 0, 1]" for i in range(4, 8)))
    assert "directions" in cli.refuses("identify", log, "--vehicle", "bluerov2-heavy", *reversed_)
    assert "thrusters" in cli.refuses("identify", log, "--vehicle", "sy-ii")


@pytest.mark.parametrize("name", ["small.tlog", "small.BIN"])
def test_motionless_logs_are_refused_with_the_reason(cli, data, name):
    log = data / "formats" / "ardusub_logs" / name
    message = cli.refuses("identify", log, "--vehicle", "bluerov2-heavy", "--out", "fit.toml")
    assert name in message
    assert "barely" in message
