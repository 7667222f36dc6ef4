import csv
import math

import pytest

FORCE = ("fx", "fy", "fz")


def rows(path):
    with path.open() as file:
        return [{key: float(cell) for key, cell in row.items()} for row in csv.DictReader(file)]


def trace(cli, *settings):
    changes = [word for setting in settings for word in ("--set", setting)]
    cli("simulate", "tether-in-current", *changes, "--out", "run")
    return rows(cli.folder / "run" / "trace.csv")


def error(ours, reference):
    pairs = [(a[key], b[key]) for a, b in zip(ours, reference, strict=True) for key in FORCE]
    return math.sqrt(sum((a - b) ** 2 for a, b in pairs) / sum(b**2 for _, b in pairs))


def test_forces_match_moordyn(cli, data):
    path = data / "tether_in_current" / "reference.csv"
    ours, reference = trace(cli, f"path.file={path}"), rows(path)
    assert [row["time"] for row in ours] == [row["time"] for row in reference]
    assert error(ours, reference) < 0.015
    assert error(trace(cli), ours) < 0.001, "the default sway is that of the reference"


def test_a_sparse_path_is_filled_in_and_its_settings_repeat_the_run(cli):
    (cli.folder / "path.csv").write_text("time,x,y,z\n5,10,0,30\n15,10,0,30\n35,14,3,32\n")
    first = trace(cli, "path.file=path.csv")
    assert len(first) == 301
    assert first[50]["x"] == 10
    assert (first[-1]["time"], first[-1]["x"]) == (35, 14)
    cli("simulate", "run/settings.toml", "--out", "again")
    assert rows(cli.folder / "again" / "trace.csv") == first


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("0,10,0,30\n9,10,0,90\n", "out of reach"),
        ("0,10,0,30\n0.1,10,0,40\n", "faster than"),
        ("0,10,0,30\n", "path.csv"),
    ],
)
def test_an_impossible_path_is_refused(cli, path, words):
    (cli.folder / "path.csv").write_text("time,x,y,z\n" + path)
    assert words in cli.refuses("simulate", "tether-in-current", "--set", "path.file=path.csv")
