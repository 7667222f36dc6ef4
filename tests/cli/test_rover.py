import csv
from pathlib import Path

import pytest

TINY_TRAINING = {
    "training.threshold_hours": 0.02,
    "training.network_hours": 0.02,
    "training.network.units": 8,
    "training.optimiser.steps": 20,
    "training.learned.steps": 20,
    "training.learned.rounds": 1,
}


def sets(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


QUICK = sets(TINY_TRAINING | {"training.tips": 0})


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.getbasetemp() / "rover-cache"
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder / "truekeel"


def test_the_guard_is_trained_once_and_saves_a_rover_that_tips_without_it(cli, tmp_path, cache):
    first = cli.json("simulate", "climb", "--seed", 1, "--with", "tilt", "--out", "run", *QUICK)
    assert first["metrics"]["tipped_unguarded"] == 1
    assert first["metrics"]["prevented"] == 1
    page = (tmp_path / "run" / "report.html").read_text()
    assert "With the guard" in page and "Without it" in page and "paper" in page

    again = cli("simulate", "run/settings.toml", "--seed", 1, "--out", "again")
    assert "training" not in again.stderr
    assert (tmp_path / "again/trace.csv").read_bytes() == (tmp_path / "run/trace.csv").read_bytes()

    (guard,) = cache.iterdir()
    replayed = cli.json("detect", "run/imu.csv", "--guard", guard, "--with", "tilt")
    with (tmp_path / "run" / "trace.csv").open() as file:
        stopped = next(row for row in csv.DictReader(file) if row["level"] == "2")
    assert replayed["stops"][0]["time_s"] == pytest.approx(float(stopped["time"]))


def test_compare_pools_the_protocols_metrics(cli):
    result = cli.json(
        "compare", "rock", "kerb", "--with", "combined,none", "--seeds", "0:3", *QUICK
    )
    pooled = {row["with"]: row["metrics"] for row in result["rows"] if row["scenario"] == "all"}
    assert pooled["none"]["prevented"]["mean"] == 0
    assert pooled["none"]["false_stops_per_h"]["mean"] == 0
    assert pooled["combined"]["lead_s"]["mean"] > 0


def test_a_rover_of_four_numbers_records_a_log(cli, tmp_path):
    (tmp_path / "mine.toml").write_text(
        "wheelbase = 0.7\ntrack = 0.6\nmass = 35\ncentre_of_mass = [0, 0, 0.4]\n"
    )
    chosen = sets({"rover": "./mine.toml", "gravity": "mars", "duration": 10})
    cli("simulate", "nominal", "--with", "none", "--out", "run", *chosen)
    log = cli.json("inspect", "run/imu.csv")
    assert log["samples"] == 1001
    assert log["mean_accel"][2] == pytest.approx(3.72, abs=0.2)


def test_bad_choices_are_refused_before_any_training(cli):
    assert "forecast" in cli.refuses("simulate", "ledge", "--with", "forcast")
    assert "does not apply" in cli.refuses("simulate", "ledge", "--set", "terrain.slope_deg=9")
    assert "missing.guard" in cli.refuses("simulate", "ledge", "--guard", "missing.guard")
    assert "parts" in cli.refuses("reproduce", "rover", "--set", "parts=paper,mars")
    assert "unseen" in cli.refuses("reproduce", "rover", "--set", "first_seed=120000")


def test_another_rovers_guard_is_named_as_such(cli):
    guard = Path(__file__).parents[1] / "guard" / "format-1.guard"
    command = ["simulate", "ledge", "--guard", guard, "--set", "duration=2"]
    assert "gravity" in cli.refuses(*command, "--set", "gravity=moon")
    assert "other tip angles" in cli(*command).stderr


def test_reproduce_gives_the_papers_table_and_the_baselines(cli, tmp_path):
    sizes = {"trial.tips": 1, "trial.hours": 0.01, "variant_trial.tips": 1}
    sizes |= {"variant_trial.hours": 0.01, "training.tips": 12}
    result = cli.json("reproduce", "rover", "--out", "out", *sets(TINY_TRAINING | sizes))
    assert len(result["table_1"]) == 8
    rows = {row["with"]: row for row in result["asguard"]}
    assert {"combined", "forecast (the paper)", "tilt", "hold-last", "linear", "random"} <= set(
        rows
    )
    assert rows["combined, with beams"]["drop_offs"]["count"] > 0
    assert rows["random"]["prevented"]["count"] == 0
    assert "Figure 5" in (tmp_path / "out" / "report.html").read_text()
