"""The ROV's commands as a user meets them, and the controllers against their targets."""

import csv
import math

import pytest
import tomllib

FIVE = ("depth-heading", "rectangle", "zigzag", "helix", "arm-hold")
BRIEF = ("--set", "duration=12", "--set", "scored_from=2")


def means(cli, scenarios, contenders, seeds, *settings):
    """Each metric's mean by scenario and controller."""
    sets = [word for setting in settings for word in ("--set", setting)]
    rows = cli.json("compare", *scenarios, "--with", contenders, "--seeds", seeds, *sets)["rows"]
    assert not any(row["failed"] for row in rows)
    return {
        (row["scenario"], row["with"]): {name: m["mean"] for name, m in row["metrics"].items()}
        for row in rows
    }


def ratio(found, ours, theirs, metric="tracking_rms_m", scenario="all"):
    return found[scenario, ours][metric] / found[scenario, theirs][metric]


def test_sarwnn_holds_the_papers_depth_and_heading_on_every_seed(cli, tmp_path):
    cli("compare", "depth-heading", "--with", "sarwnn", "--out", "step")
    runs = list(csv.DictReader((tmp_path / "step" / "runs.csv").read_text().splitlines()))
    assert len(runs) == 20
    assert max(float(run["depth_peak_m"]) for run in runs) < 0.1
    assert max(float(run["true_depth_peak_m"]) for run in runs) < 0.1
    assert max(float(run["yaw_peak_rad"]) for run in runs) < math.radians(3)


@pytest.mark.parametrize(
    ("sea", "seeds", "target"), [("tank", "0:20", 0.55), ("tide", "0:8", 0.45)]
)
def test_sarwnn_beats_tuned_s_surface(cli, sea, seeds, target):
    found = means(cli, FIVE, "s-surface,sarwnn", seeds, f"sea={sea}")
    assert ratio(found, "sarwnn", "s-surface", scenario="helix") < 1
    share = ratio(found, "sarwnn", "s-surface")
    if sea == "tank":
        assert ratio(found, "sarwnn", "s-surface", "pitch_rms_rad", "arm-hold") < 0.2
    assert share < target


@pytest.mark.parametrize("sea", ["tank", "tide", "swell"])
def test_the_default_beats_pid_and_sarwnn_with_no_more_variation_than_pid(cli, sea):
    default = cli.json("simulate", "helix", *BRIEF)["with"]
    found = means(cli, FIVE, f"pid,sarwnn,{default}", "0:2", f"sea={sea}")
    assert max(ratio(found, default, rival) for rival in ("pid", "sarwnn")) < 0.8
    assert ratio(found, default, "pid", "command_variation_n_per_s") <= 1


def test_mpc_does_not_swing_along_the_thrusters_limits(cli):
    sets = ("vehicle=bluerov2-heavy", "sea=tide")
    found = means(cli, ["rectangle"], "pid,mpc", "221", *sets)
    assert found["all", "mpc"]["saturated_s"] > 30
    assert ratio(found, "mpc", "pid", "command_variation_n_per_s") < 2


@pytest.mark.parametrize("sea", ["tank", "tide", "swell"])
def test_sarwnn_does_not_drift_into_oscillation_in_an_hour(cli, sea):
    def window(start):
        settings = (f"sea={sea}", "path.laps=46", "arm_cycle.pause=3", f"duration={start + 480}")
        return means(cli, ["rectangle"], "sarwnn", "0", *settings, f"scored_from={start}")

    first, last = window(10)["all", "sarwnn"], window(3120)["all", "sarwnn"]
    assert last["tracking_rms_m"] < 1.6 * first["tracking_rms_m"]
    assert last["command_variation_n_per_s"] < 1.2 * first["command_variation_n_per_s"]


def test_a_hull_that_cannot_right_itself_is_slowed(cli):
    """At the full speed it pitches by 46 degrees."""
    sets = ("--set", "vehicle=bluerov2", "--set", "sea=tide")
    flown = cli.json("simulate", "helix", *sets, "--seed", 5, "--out", "run")
    assert math.radians(10) < flown["metrics"]["pitch_peak_rad"] < math.radians(30)
    rows = csv.DictReader((cli.folder / "run" / "trace.csv").read_text().splitlines())
    depths = [row["reference_z"] for row in rows if row["reference_z"]]
    assert float(depths[-1]) == pytest.approx(4, abs=0.01)


def test_a_runs_settings_repeat_it(cli):
    first = cli.json("simulate", "helix", "--with", "pid", *BRIEF, "--out", "a")
    again = cli.json("simulate", "a/settings.toml", "--out", "b")
    assert (again["with"], again["metrics"]) == ("pid", first["metrics"])
    assert (
        cli.json("simulate", "a/settings.toml", "--with", "sarwnn")["metrics"] != first["metrics"]
    )


def test_tuned_gains_follow_a_vehicles_base(cli, tmp_path):
    (tmp_path / "mine.toml").write_text('base = "sy-ii"\nhull.mass = 110\n')
    cli("simulate", "helix", "--with", "pid", *BRIEF, "--set", "vehicle=./mine.toml", "--out", "a")
    used = tomllib.loads((tmp_path / "a" / "settings.toml").read_text())["controller"]
    assert used["stiffness"] == cli.json("presets", "sy-ii-pid")["settings"]["stiffness"]


SHARED = """
    duration=7 scored_from=2 rate=10 mixer=ardusub holding=true limits.speed=0.3
    limits.acceleration=0.05 limits.turn_rate_deg=5 limits.smoothing=2 path.laps=1
    path.waypoints.0.wait=1 path.waypoints.0.heading_deg=40 path.helix.radius=1 path.helix.turns=0.02
    path.helix.descent=1 start.position=3,0,2 start.heading_deg=10 arm_cycle.speed=0.1
    arm_cycle.acceleration=0.1 arm_cycle.pause=2 arm_cycle.reach_deg=0,10,10,0 allocation.priority=yaw
    failure.thruster=2 failure.time=2 failure.reported=false cost.position=1 cost.attitude_deg=5
    cost.variation=1 cost.allowed_variation=1 sea.current=0.2 sea.current_heading_deg=10 sea.wave_height=0.2 sea.wave_period=3
    sea.model_error=0.2 faults.dropouts=0.3 navigator.use_model=false model=bluerov2-heavy
"""


def test_every_scenario_setting_changes_the_run(cli, tmp_path):
    (tmp_path / "busy.toml").write_text("""
        base = "helix"
        with = "pid"
        duration = 6
        scored_from = 0
        vehicle = { base = "bluerov2-heavy", arm = "reach-alpha-5" }
        start.position = [4, 4, 3]
        path = { laps = 2, helix = { turns = 0.05, descent = 0.1 } }
        arm_cycle.pause = 1
        failure = { thruster = 1, time = 3 }
    """)
    plain = cli.json("simulate", "./busy.toml")["metrics"]
    for setting in SHARED.split():
        assert cli.json("simulate", "./busy.toml", "--set", setting)["metrics"] != plain, setting


@pytest.mark.parametrize("controller", ["mpc", "observer", "sarwnn", "pid", "s-surface"])
def test_every_gain_changes_the_run(cli, tmp_path, controller):
    cli("simulate", "arm-hold", "--with", controller, *BRIEF, "--out", "a")
    gains = tomllib.loads((tmp_path / "a" / "settings.toml").read_text())["controller"]
    files = []
    for key, value in gains.items():
        if isinstance(value, str) or value == []:
            continue
        if isinstance(value, bool):
            changed = str(not value).lower()
        else:
            changed = [0.8 * item for item in value] if isinstance(value, list) else 0.8 * value
        (tmp_path / f"{key}.toml").write_text(f'base = "sy-ii-{controller}"\n{key} = {changed}\n')
        files.append(f"./{key}.toml")
    found = means(cli, ["depth-heading"], ",".join([controller, *files]), "0", "duration=16")
    for file in files:
        assert found["all", file] != found["all", controller], file


def test_tune_improves_poor_gains_on_seeds_it_did_not_search(cli, tmp_path):
    (tmp_path / "poor.toml").write_text('name = "pid"\nstiffness = [0.1, 0.1, 0.1, 0.1]\n')
    short = ("--set", "duration=20", "--runs", 1, "--budget", 100)
    tuned = cli.json("tune", "arm-hold", "--with", "./poor.toml", *short, "--out", "good.toml")
    assert tuned["trials"] == 100
    assert tuned["tuned"]["cost"] < 0.8 * tuned["start"]["cost"]
    again = means(cli, ["arm-hold"], "./good.toml", "100:103", "duration=20")
    assert again["all", "./good.toml"] == pytest.approx(tuned["tuned"]["metrics"])


def test_tune_keeps_within_another_controllers_variation(cli, tmp_path):
    (tmp_path / "calm.toml").write_text('name = "pid"\n')
    short = ("--set", "duration=20", "--runs", 1, "--budget", 150)
    tuned = cli.json("tune", "arm-hold", "--within", "./calm.toml", *short, "--out", "tuned.toml")
    found = means(cli, ["arm-hold"], "./calm.toml,./tuned.toml,mpc", "100:103", "duration=20")
    assert ratio(found, "mpc", "./calm.toml", "command_variation_n_per_s") > 1.3
    assert ratio(found, "./tuned.toml", "./calm.toml", "command_variation_n_per_s") < 1.05
    assert ratio(found, "./tuned.toml", "./calm.toml") < 1
    assert tuned["tuned"]["cost"] < tuned["start"]["cost"]


def test_changes_of_gains_leave_the_rival_alone(cli):
    brief = ("--set", "duration=12", "--set", "controller.horizon=5", "--budget", 2)
    tuned = cli.json("tune", "arm-hold", "--within", "pid", *brief, "--out", "tuned.toml")
    assert tuned["gains"]["name"] == "mpc"


def test_station_keep_says_whether_the_vehicle_can_hold(cli):
    def keep(current):
        sets = ("--set", "vehicle=bluerov2-heavy", "--set", f"sea.current={current}")
        return cli.json("simulate", "station-keep", *sets, "--set", "duration=30")["metrics"]

    easy, hopeless = keep(0.2), keep(1.2)
    assert easy["thrust_margin"] > 0 and easy["tracking_rms_m"] < 0.05
    assert hopeless["thrust_margin"] < 0 and hopeless["tracking_rms_m"] > 1


def test_reproduce_has_the_papers_figures_and_ablations(cli, tmp_path):
    found = cli.json("reproduce", "rov", "--set", "seeds=0:1", "--out", "paper")
    error = {(r["sea"], r["with"]): r["metrics"].get("tracking_rms_m") for r in found["rows"]}
    assert error["tide", "No network"] > 1.5 * error["tide", "SARWNN"]
    assert found["lyapunov"]["last"] < 0.1 * found["lyapunov"]["first"]
    page = (tmp_path / "paper" / "report.html").read_text()
    assert all(f"Figure {number}" in page for number in (7, 8, 9))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("simulate helix --with lqr", "choose one of"),
        ("simulate helix --with pid --set controller.ks=2", "controller.ks"),
        ("simulate helix --set mixer=ardusub", "ArduSub"),
        ("simulate helix --guard g.safetensors", "no guard"),
        ("simulate arm-hold --set arm_cycle.reach_deg=0,170", "joint 2"),
        ("tune helix --out g.toml --check-seeds 1000:1002", "check-seeds"),
        ("tune helix --out g.toml --seas tank,tidal", "tidal"),
        ("tune helix --out g.toml --within lqr", "--within"),
        ("reproduce rov --set seed=1", "seeds"),
    ],
)
def test_bad_input_is_refused_by_name(cli, arguments, words):
    assert words in cli.refuses(*arguments.split())
