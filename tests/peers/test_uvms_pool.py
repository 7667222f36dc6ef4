"""A real BlueROV2 rocked by its Reach Alpha arm (Kolano, Palmer and Davidson, arXiv 2209.13577)."""

import json

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

STEP = 0.05
VEHICLE = """
base = "bluerov2-heavy"
tether = "none"
hull = {{ net_buoyancy = 0, centre_of_buoyancy = {trim} }}
arm = {{ base = "reach-alpha-5", mount = [0.25, 0.11, -0.005], mount_rpy_deg = [180, 0, 180] }}
"""


def read_run(mocap_path, folder):
    """Writes the run for the probe, and returns its name with the measured roll and pitch."""
    mocap = pd.read_csv(mocap_path)
    arm = pd.read_csv(str(mocap_path).replace("mocap", "joint_states"))
    first = max(mocap.time_secs.min(), arm.time_secs.min())
    times = np.arange(first, min(mocap.time_secs.max(), arm.time_secs.max()), STEP)
    joints = np.column_stack(
        [np.interp(times, arm.time_secs, arm[f"axis_{a}_pos"]) for a in "edcb"]
    )
    # The pool's axes are forward, left, up.
    tilt = np.column_stack(
        [np.interp(times, mocap.time_secs, mocap[a]) for a in ("roll", "pitch")]
    ) * [1, -1]
    run = {"step": STEP, "rpy": [*tilt[0], 0], "joints": (joints - [3.07, 0, 0, 2.879]).tolist()}
    (folder / f"{mocap_path.stem}.json").write_text(json.dumps(run))
    return f"{mocap_path.stem}.json", tilt


def test_trim_from_three_runs_predicts_pitch_on_the_rest(program, data, tmp_path):
    runs = [read_run(path, tmp_path) for path in sorted(data.glob("uvms_pool/traj*_mocap.csv"))]
    fitted, held_out = runs[:3], runs[3:]

    def errors(trim, some):
        (tmp_path / "rov.toml").write_text(VEHICLE.format(trim=trim.tolist()))
        probe = program("pool_probe")
        return [
            np.array(json.loads(probe("./rov.toml", name).stdout)) - tilt for name, tilt in some
        ]

    fit = least_squares(
        lambda trim: np.vstack(errors(trim, fitted)).ravel(),
        [0.001, 0.001, -0.02],
        diff_step=1e-3,
        x_scale=0.01,
        xtol=1e-3,
    )

    missed = [error[:, 1] for error in errors(fit.x, held_out)]
    measured = [tilt[:, 1] for _, tilt in held_out]
    each = [
        1 - np.mean(miss**2) / np.var(pitch) for miss, pitch in zip(missed, measured, strict=True)
    ]
    pooled = 1 - np.mean(np.hstack(missed) ** 2) / np.var(np.hstack(measured))
    print(
        f"trim {fit.x.round(4)} m; R squared {pooled:.3f}, by run {np.round(each, 3)}; RMS {np.degrees(np.std(np.hstack(missed))):.2f}"
    )
    assert pooled >= 0.9
