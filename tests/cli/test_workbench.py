import csv
import resource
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


def test_settings_saved_by_version_0_1_open(cli):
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


def test_a_full_disk_leaves_earlier_files_whole(cli):
    cli("simulate", "helix", *SHORT, "--out", "run")
    before = {path: path.read_bytes() for path in (cli.folder / "run").iterdir()}

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    done = cli("simulate", "zigzag", *SHORT, "--out", "run", status=1, preexec_fn=limit_files)
    assert "cannot be written" in done.stderr
    assert {path: path.read_bytes() for path in (cli.folder / "run").iterdir()} == before
