import pytest

NO_SWAY = """
thruster = "t200"
thrusters = [
  { position = [0, 0.2, 0], direction = [1, 0, 0] },
  { position = [0, -0.2, 0], direction = [1, 0, 0] },
  { position = [0, 0, 0], direction = [0, 0, 1] },
]
[hull]
mass = 12
inertia = [0.3, 0.3, 0.3]
centre_of_buoyancy = [0, 0, -0.05]
added_mass = [6, 6, 6, 0.1, 0.1, 0.1]
quadratic_damping = [100, 100, 100, 1, 1, 1]
"""


@pytest.mark.parametrize(("heading", "margin"), [(180, 1 - 100 * 0.3**2 / 60), (90, -1)])
def test_a_vehicle_without_sway_holds_only_bow_on(cli, heading, margin):
    (cli.folder / "rov.toml").write_text(NO_SWAY)
    settings = ("vehicle=./rov.toml", "sea.current=0.3", f"sea.current_heading_deg={heading}")
    changes = [word for setting in settings for word in ("--set", setting)]
    run = cli.json("simulate", "station-keep", "--with", "pid", *changes)
    assert run["metrics"]["thrust_margin"] == pytest.approx(margin, abs=1e-3)


def test_the_report_says_that_the_tether_is_overloaded(cli):
    settings = ("vehicle.tether.working_load=1", "duration=3", "scored_from=0", "holding=false")
    changes = [word for setting in settings for word in ("--set", setting)]
    run = cli.json("simulate", "station-keep", "--with", "pid", *changes, "--out", "run")
    assert run["metrics"]["working_load_used"] > 1
    assert "of its working load" in (cli.folder / "run" / "report.html").read_text()
