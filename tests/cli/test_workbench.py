import csv
import shutil
import statistics
from pathlib import Path

import pytest

SHORT = ("--set", "duration=20")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["simulate", "absent.toml"], ["absent.toml", "No such file"]),
        (["simulate", "helics"], ["nearest is 'helix'"]),
        (["simulate", "tank"], ["preset tank", "kind"]),
        (["simulate", "helix", "--set", "sea.curent=1"], ["--set", "nearest is 'sea.current'"]),
        (["simulate", "helix", "--set", "vehicle=husky"], ["preset husky", "another kind"]),
        (["simulate", "helix", "--set", "sea"], ["KEY=VALUE"]),
        (["simulate", "helix", "--seed", "-1"], ["--seed", "at least 0"]),
        (["simulate", "helix", "--with", "magic"], ["magic", "sarwnn"]),
        (["simulate"], ["'scenario' is missing"]),
        (["simulat"], ["nearest is 'simulate'"]),
        (["compare", "helix", "--seeds", "5:5"], ["FROM:TO"]),
        (["compare", "helix", "tether-in-current"], ["same kind"]),
        (["compare", "tether-in-current", "--set", "tether.length=5"], ["out of reach"]),
    ],
)
def test_bad_input_gets_one_message_and_no_output(cli, arguments, words):
    message = cli.refuses(*arguments)
    assert all(word in message for word in words), message


def test_saved_settings_repeat_the_run(cli):
    first = cli.json("simulate", "zigzag", *SHORT, "--set", "sea=swell", "--seed", 3, "--out", "a")
    again = cli.json("simulate", "a/settings.toml", "--seed", 3, "--out", "b")
    assert first["metrics"] == again["metrics"]
    assert (cli.folder / "a/trace.csv").read_text() == (cli.folder / "b/trace.csv").read_text()


def test_the_users_own_settings_file_is_not_replaced(cli):
    own = cli.folder / "settings.toml"
    own.write_text('base = "helix"')
    cli("simulate", own, *SHORT, "--out", ".")
    assert own.read_text() == 'base = "helix"'
    assert "duration = 20" in (cli.folder / "settings.resolved.toml").read_text()


def test_settings_saved_by_earlier_versions_open(cli):
    for saved in (Path(__file__).parent.parent / "fixtures").glob("settings-*.toml"):
        shutil.copy(saved, cli.folder)
        assert cli.json("simulate", saved.name)["simulated_s"] > 0


def test_compare_pools_the_runs_that_simulate_gives_on_any_number_of_threads(cli):
    arguments = ("compare", "helix", "zigzag", "--with", "pid,sarwnn", "--seeds", "2:5", *SHORT)
    rows = cli.json(*arguments, "--jobs", 3)["rows"]
    assert rows == cli.json(*arguments, "--jobs", 1)["rows"]
    assert [(row["scenario"], row["with"], row["runs"]) for row in rows[-2:]] == [
        ("all", "pid", 6),
        ("all", "sarwnn", 6),
    ]
    alone = [
        cli.json("simulate", "helix", "--with", "pid", "--seed", seed, *SHORT)["metrics"][
            "tracking_rms_m"
        ]
        for seed in (2, 3, 4)
    ]
    mean, reach = statistics.mean(alone), 4.302653 * statistics.stdev(alone) / 3**0.5
    expected = {"mean": mean, "low": mean - reach, "high": mean + reach, "runs": 3}
    assert rows[0]["metrics"]["tracking_rms_m"] == pytest.approx(expected, rel=1e-5)
    with (cli.folder / "out/compare/runs.csv").open() as file:
        assert [float(row["tracking_rms_m"]) for row in csv.DictReader(file)][:3] == alone


def test_an_interval_stops_at_zero_unless_the_metric_can_be_negative(cli):
    marginal = ("--set", "duration=3", "--set", "scored_from=0", "--set", "sea.current=2")
    rows = cli.json("compare", "station-keep", "--with", "pid,mpc", "--seeds", "0:2", *marginal)
    lows = {name: interval["low"] for name, interval in rows["rows"][0]["metrics"].items()}
    ratios = [each["ratio"]["low"] for each in rows["rows"][1]["paired"].values()]
    assert lows.pop("thrust_margin") < 0
    assert min(lows.values()) == min(low for low in ratios if low is not None) == 0


def test_numbers_may_lack_their_leading_zero(cli):
    def cost(learning):
        setting = f"controller.learning={learning}"
        return cli.json("simulate", "helix", *SHORT, "--set", setting)["metrics"]["cost"]

    assert cost(".3,1") == cost("[.3, 1]") == cost("0.3,1") != cost("1,1")


def test_a_preset_goes_beneath_keys_that_were_set_before_it(cli):
    def flown(*settings):
        sets = [word for each in settings for word in ("--set", each)]
        return cli.json("simulate", "helix", *SHORT, *sets)["metrics"]

    assert flown("sea.current=0.1", "sea=tide") == flown("sea=tide", "sea.current=0.1")
    assert flown("sea=swell", "sea.current=0.1", "sea=tide") == flown("sea=tide", "sea.current=0.1")
    assert flown("sea.current=0.1", "sea=tide") != flown("sea=tide")
    assert flown("vehicle.tether.length=60", "vehicle.tether=none") == flown("vehicle.tether=none")
