import csv
import json
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

GRID = """
scenario = "depth-heading"
with = "pid"
seeds = "0:3"
metric = "thrust_rms_n"
set = {{ duration = 20 }}
vary = [
  {{ key = "sea.current", values = [0.0, 0.8, {third}] }},
  {{ key = "vehicle.tether.working_load", range = [1000, 2000], steps = 2 }},
]
"""


def write(cli, text):
    (cli.folder / "c.toml").write_text(text)
    return "campaign", "c.toml", "--out", "out"


def runs(cli):
    with (cli.folder / "out" / "runs.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_grid_counts_failures_ranks_settings_and_replays_its_worst_run(cli):
    result = cli.json(*write(cli, GRID.format(third=-99)))
    assert (result["runs"], result["failed"]) == (18, 6)
    assert all(
        ("sea.current" in row["error"]) == (row["sea.current"] == "-99") for row in runs(cli)
    )
    assert result["effects"]["sea.current"] > 0.5
    assert result["effects"]["vehicle.tether.working_load"] == 0
    worst = max(float(row["thrust_rms_n"] or 0) for row in runs(cli))
    replay = cli.json(*shlex.split(result["worst"]["command"])[1:])
    assert replay["metrics"]["thrust_rms_n"] == worst


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_campaign_resumes_to_the_same_results(cli, stop):
    arguments = write(cli, GRID.format(third=0.4).replace("0:3", "0:12"))
    cli(*arguments)
    whole = runs(cli)
    shutil.rmtree(cli.folder / "out")
    store = cli.folder / "out" / "results.jsonl"
    with subprocess.Popen([cli.path, *arguments, "--jobs", "1"], cwd=cli.folder) as process:
        while process.poll() is None and (not store.exists() or store.read_text().count("\n") < 3):
            time.sleep(0.001)
        process.send_signal(stop)
    kept = store.read_text().count("\n") - 1
    with store.open("a") as file:
        file.write('{"metrics":[["track')
    assert cli.json(*arguments)["resumed"] == kept > 1
    assert runs(cli) == whole


def test_draws_stay_in_range_and_another_campaign_is_not_mixed_in(cli):
    text = GRID.format(third=0.4).replace('seeds = "0:3"', "draws = 12")
    arguments = write(cli, text)
    cli(*arguments)
    loads = {float(row["vehicle.tether.working_load"]) for row in runs(cli)}
    assert len(loads) == 12 and 1000 <= min(loads) < max(loads) <= 2000
    write(cli, text.replace("0.8", "0.7"))
    assert "another 'vary'" in cli.refuses(*arguments)


def test_a_misspelt_key_is_refused_before_any_run(cli):
    message = cli.refuses(*write(cli, GRID.format(third=0).replace("sea.current", "sea.curent")))
    assert "c.toml:8" in message and "nearest is 'sea.current'" in message


@pytest.mark.parametrize("fixture", ["campaign-1", "campaign-0.2"])
def test_a_store_of_format_1_opens(cli, fixture):
    """A change of defaults needs a new version, or that version's own stores are refused."""
    shutil.copytree(Path(__file__).parent.parent / "fixtures" / fixture, cli.folder / "out")
    result = cli.json("campaign", "out/campaign.toml", "--out", "out")
    stored = (cli.folder / "out" / "results.jsonl").read_text().splitlines()[1:]
    errors = [
        value
        for line in stored
        for name, value, *_ in json.loads(line)["metrics"]
        if name == "tracking_rms_m"
    ]
    assert result["resumed"] == result["runs"] == len(stored)
    assert result["worst"]["value"] == max(errors)


def test_the_worst_run_has_the_least_of_a_metric_where_more_is_better(cli):
    plan = 'scenario = "station-keep"\nmetric = "thrust_margin"\nset = { duration = 3, scored_from = 0 }'
    result = cli.json(*write(cli, plan + '\nvary = [{ key = "sea.current", range = [0, 0.4] }]'))
    assert result["worst"]["value"] == min(float(row["thrust_margin"]) for row in runs(cli))


def test_a_campaign_whose_every_run_is_refused_is_bad_input(cli):
    plan = 'scenario = "helix"\nset = { "vehicle.tether.length" = 1 }'
    assert "tether.length" in cli(*write(cli, plan), status=2).stderr


def test_varying_a_preset_keeps_the_keys_that_are_set(cli):
    plan = 'scenario = "helix"\nset = { duration = 20, sea.current = 0.123 }\n'
    cli(*write(cli, plan + 'vary = [{ key = "sea", values = ["tide", "swell"] }]'))
    assert "current = 0.123" in (cli.folder / "out/worst/settings.toml").read_text()


@pytest.mark.parametrize("edited", ["calm.toml", "rough.toml"])
def test_finished_results_do_not_stand_in_for_an_edited_file(cli, edited):
    (cli.folder / "calm.toml").write_text("current = 0.1")
    (cli.folder / "rough.toml").write_text("current = 0.4")
    plan = 'scenario = "helix"\nwith = "pid"\nset = { duration = 20 }\n'
    arguments = write(cli, plan + 'vary = [{ key = "sea", values = ["calm.toml", "rough.toml"] }]')
    assert cli.json(*arguments)["failed"] == 0
    assert cli.json(*arguments)["resumed"] == 2
    (cli.folder / edited).write_text("current = 0.2")
    assert "has changed" in cli.refuses(*arguments)
