"""Every declared setting at the ends of its range: finite results, or a refusal that names it.

TRUEKEEL_SWEEP=full adds values between the ends, lists one item at a time, longer runs, and the
pilot's `model`. It takes several minutes.
"""

import json
import math
import os
import re
import subprocess
from pathlib import Path

import pytest
import tomllib

BIN = Path(__file__).parents[2] / "build" / "bin"
FULL = os.environ.get("TRUEKEEL_SWEEP") == "full"
FIGURES = ("metrics", "forecast_mae", "distance_m", "end_m", "end_sd_m")
SECONDS = 6 if FULL else 2

FLIGHT = {"duration": SECONDS, "scored_from": 0, "sea": "swell", "sea.depth": 30}
DRIVE = {"with": "none", "duration": SECONDS, "rover": "asguard-beams"}
TRAINING = {"network.units": 8, "training.steps": 4, "training.batch": 16, "training.checks": 1}
LESSONS = {
    "with": "combined",
    "training.network_hours": 0.01,
    "training.threshold_hours": 0.01,
    "training.tips": 0,
    "training.network.units": 8,
    "training.optimiser.steps": 4,
}
JOINT = {"joint": "lift", "origin": [0, 0, 0.3], "axis": [0, 1, 0], "mass": 1}
ARM = [JOINT | {"centre_of_mass": [0.2, 0, 0.3]}]
TIP_ANGLES = {f"{edge}_deg": 40 for edge in ("left", "right", "front", "rear")}
WINCH = {"mode": "scheduled", "times": [0, 5], "lengths": [50, 48]}

# What else must be set for a key to apply, by a pattern of the key.
NEEDS = {
    r"(?:^|\.)(gyro|accelerometer)\.": {"@sensors.gyro": {}, "@sensors.accelerometer": {}},
    r"^mixer": {"vehicle": "bluerov2-heavy"},
    r"^vehicle.*\.slides": {"@arm": {"base": "sy-ii-arm", "links": [{"a": 0.2, "mass": 1}]}},
    r"^training\.learned": {"training.tips": 8, "training.learned": {"steps": 20, "rounds": 1}},
    r"^model\.": {"model.base": "sy-ii"},
    r"tether\.winch\.(times|lengths|mode=scheduled)": {"@tether.winch": WINCH},
    r"tether\.winch\.(slack|speed|acceleration)": {"@tether.winch.mode": "follow"},
    r"\.points\.": {"@points": [{"name": "camera", "position": [0.2, 0, 0]}]},
    r"^sea\.profile_": {"sea.profile_depths": [1, 20], "sea.profile_shares": [1, 0.5]},
    r"^faults\.lo": {"faults.lock_lost_at": [0.5]},
    r"^failure\.": {"failure": {"thruster": 1, "time": 0.5}},
    r"^start\.": {"start": {"position": [0, 0, 1]}},
    r"^arm_cycle\.": {"arm_cycle.reach_deg": [30, 30]},
    r"^(rover|vehicle)\.(arm\.N|simulation\.arm)": {"@arm": ARM},
    r"\.tip_angles\.": {"@tip_angles": TIP_ANGLES},
    r"^terrain\.(slope|length)": {"terrain.kind": "climb"},
    r"^terrain\.(height|heading)": {"terrain.kind": "kerb"},
    r"^network\.kernel": {"network.architecture": "conv-bi-lstm"},
}
# The lengths of lists that are empty until they are set.
LENGTHS = {"added_mass_coupling": 15, "kp": 6, "kd": 6, "arm_swing_deg": 1}
# Larger values of these only ask for more of the same work.
MOST = {
    r"(^|\.)duration$": 20,
    r"(training|optimiser|learned)\.steps": 40,
    r"_hours$": 0.02,
    r"training\.tips": 4,
}
# A rover's lessons take a second each, so what they share with `train` is swept there alone.
SKIPPED = r"^training\.(network|optimiser|guard)\.|^learned\.|^model.*\.slides"
SKIPPED += "" if FULL else r"|^model\.|^training\.(learned|calibration)\."


def declared(subject):
    listing = subprocess.check_output([BIN / "truekeel", "settings", subject, "--json"])
    return json.loads(listing)[subject]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


def sets(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={toml(value)}")]


def needs(key):
    """`@` stands for the key's own vehicle."""
    owner = key.split(".")[0] + "." if re.match(r"(vehicle|model|rover)\.", key) else ""
    found = [extra for pattern, extra in NEEDS.items() if re.search(pattern, key)]
    found.sort(key=lambda extra: "model.base" not in extra)
    return {name.replace("@", owner): value for extra in found for name, value in extra.items()}


def numbers_for(field):
    low, high = field["low"], field["high"]
    high = next((most for name, most in MOST.items() if re.search(name, field["key"])), high)
    values = [low, high]
    if FULL:
        values += [math.sqrt(low * high)] if low > 0 else [0, high / 1e4, high / 100, high / 4]
    return sorted({round(value) if field["type"] == "integer" else value for value in values})


def look_up(table, key):
    for part in key.split("."):
        if isinstance(table, list):
            table = table[int(part)] if table else None
        elif isinstance(table, dict):
            table = table.get(part)
    return table if not isinstance(table, str) else None


def values_for(field, now):
    if field["type"] == "flag":
        return [not now]
    if field["type"] in ("number", "integer"):
        return numbers_for(field)
    if field["type"] != "numbers":
        return field["choices"]
    now = now or field["default"] or [0.1] * LENGTHS.get(field["key"].split(".")[-1], 3)
    lists = [[], *([number] * len(now) for number in numbers_for(field))]
    for i in {0, len(now) - 1} if FULL else ():
        lists += [[*now[:i], end, *now[i + 1 :]] for end in (field["low"], field["high"])]
    return lists


def environment(cli):
    return os.environ | {"XDG_CACHE_HOME": str(cli.folder)}


def fault_of(cli, command, key):
    """Nothing if the command gives finite results or refuses `key`. JSON spells NaN as null."""
    limits = ["prlimit", "--cpu=30", f"--data={2 << 30}"]
    done = subprocess.run(
        [*limits, BIN / "truekeel", *command, "--json", "--jobs", "1"],
        cwd=cli.folder,
        env=environment(cli),
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode == 0:
        result = json.loads(done.stdout)
        figures = json.dumps([result.get(name, 0) for name in FIGURES])
        return f"not finite: {figures}" if "null" in figures else None
    message = done.stderr.splitlines()[-1] if done.stderr else ""
    # Two settings that contradict each other may be refused by the name of either.
    named = re.search(rf"'[a-z_.\d]+'|{key.split('.')[-1].removesuffix('_deg')}", message)
    if done.returncode == 2 and named and "unknown key" not in message:
        return None
    return f"exit status {done.returncode}: {message}"


def sweep(cli, fields, command, base, resolved, then=None):
    faults, tried = [], []
    for field in fields:
        if re.search(SKIPPED, field["key"]):
            continue
        key = field["key"].replace(".N.", ".0.")
        extra = needs(field["key"])
        if extra not in tried:
            cli(*command, *sets(base | extra), env=environment(cli))
            tried.append(extra)
        now = extra.get(key) or look_up(resolved, re.sub(r"^model", "vehicle", key))
        for value in values_for(field, now):
            settings = base | needs(f"{field['key']}={value}") | extra
            settings.pop(key, None)
            (cli.folder / "guard").unlink(missing_ok=True)
            fault = fault_of(cli, [*command, *sets(settings | {key: value})], field["key"])
            if not fault and then and (cli.folder / "guard").exists():
                fault = fault_of(cli, then, field["key"])
            if fault:
                faults.append(f"{key}={toml(value)}: {fault}")
    assert tried
    assert not faults, "\n".join(faults)


def sweep_scenario(cli, fields, scenario, base):
    command = ["simulate", scenario, "--out", "run"]
    cli(*command, *sets(base))
    resolved = tomllib.loads((cli.folder / "run" / "settings.toml").read_text())
    sweep(cli, fields, command, base, resolved)


def test_rov(cli):
    fields = [field for field in declared("rov") if not re.match(r"controller\.[^n]", field["key"])]
    sweep_scenario(cli, fields, "helix", FLIGHT)


@pytest.mark.parametrize("name", ["mpc", "observer", "sarwnn", "pid", "s-surface"])
def test_gains(cli, name):
    fields = [
        field | {"key": field["key"].replace(f"{name}: ", "controller.")}
        for field in declared("gains")
        if field["key"].startswith(f"{name}: ")
    ]
    sweep_scenario(cli, fields, "helix", FLIGHT | {"with": name})


def test_tether(cli):
    sweep_scenario(cli, declared("tether"), "tether-in-current", {"path.duration": SECONDS})


def test_rover(cli):
    fields = [field for field in declared("rover") if not field["key"].startswith("training.")]
    sweep_scenario(cli, fields, "nominal", DRIVE)


def test_a_rovers_lessons(cli):
    fields = [field for field in declared("rover") if field["key"].startswith("training.")]
    command = ["simulate", "nominal", "--out", "run"]
    sweep(cli, fields, command, DRIVE | LESSONS, {})


def test_training(cli):
    cli("simulate", "nominal", *sets(DRIVE | {"duration": 30}), "--out", ".")
    fields = declared("train")
    command = ["train", "imu.csv", "--vehicle", "asguard-beams", "--out", "guard"]
    sweep(cli, fields, command, TRAINING, {}, ["detect", "imu.csv", "--guard", "guard"])


def test_navigation(cli):
    cli(
        "simulate", "helix", "--set", "vehicle=bluerov2-heavy", "--set", "duration=20", "--out", "."
    )
    columns = "u=dvl_u,v=dvl_v,w=dvl_w,depth=gauge_depth"
    command = ["navigate", "trace.csv", "--columns", columns, "--vehicle", "bluerov2-heavy"]
    fields = [field for field in declared("navigate") if not field["key"].startswith("vehicle.")]
    sweep(cli, fields, [*command, "--smooth"], {}, {})
