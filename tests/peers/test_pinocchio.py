"""With the fluid off, hull and arm must be the free-flying tree that Pinocchio computes."""

import json

import numpy as np
import pinocchio as pin
import pytest

GRAVITY = 9.80665


def words(values):
    return " ".join(repr(float(value)) for value in values)


def random_body(random):
    spread = random.normal(size=(3, 3)) * 0.2
    moments = spread @ spread.T
    tensor = np.trace(moments) * np.eye(3) - moments
    return pin.Inertia(random.uniform(0.2, 5), random.uniform(-0.3, 0.3, 3), tensor)


def body_keys(body, centre):
    tensor = body.inertia
    return (
        f"mass = {body.mass}\n{centre} = {body.lever.tolist()}\n"
        f"inertia = {np.diag(tensor).tolist()}\n"
        f"inertia_products = {tensor[np.triu_indices(3, 1)].tolist()}\n"
    )


def random_origin(random):
    xyz, rpy = random.uniform(-0.4, 0.4, 3), random.uniform(-3, 3, 3)
    return f'<origin xyz="{words(xyz)}" rpy="{words(rpy)}"/>'


def urdf_arm(random, count, folder):
    """Joints of every kind about any axis, with fixed joints and side branches among them."""
    text = '<robot name="arm"><link name="link0"/>'
    kinds = ["revolute", *random.choice(["revolute", "prismatic", "fixed"], count - 1)]
    joints = [(f"link{i}", f"link{i + 1}", kind) for i, kind in enumerate(kinds)]
    for parent, child, kind in [*joints, ("link1", "camera", "fixed")]:
        body, axis = random_body(random), random.normal(size=3)
        entries = " ".join(
            f'i{"xyz"[i]}{"xyz"[j]}="{body.inertia[i, j]}"' for i in range(3) for j in range(i, 3)
        )
        text += f"""
<link name="{child}"><inertial>{random_origin(random)}<mass value="{body.mass}"/>
  <inertia {entries}/></inertial></link>
<joint name="to_{child}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>
  {random_origin(random)}<axis xyz="{words(axis / np.linalg.norm(axis))}"/>
  <limit lower="-3" upper="3" velocity="1" effort="1"/></joint>"""
    (folder / "arm.urdf").write_text(text + "</robot>")
    model = pin.buildModelFromUrdf(str(folder / "arm.urdf"), pin.JointModelFreeFlyer())
    return model, f'urdf = "arm.urdf"\nurdf_tip = "link{count}"\n'


def table_arm(random, count, _folder):
    model = pin.Model()
    parent = model.addJoint(0, pin.JointModelFreeFlyer(), pin.SE3.Identity(), "hull")
    mount, rpy = random.uniform(-1, 1, 3), random.uniform(-3, 3, 3)
    text = f"mount = {mount.tolist()}\nmount_rpy_deg = {np.degrees(rpy).tolist()}\n"
    end = pin.SE3(pin.rpy.rpyToMatrix(rpy), mount)
    for i in range(count):
        (theta, alpha), (d, a) = random.uniform(-3, 3, 2), random.uniform(-0.5, 0.5, 2)
        body = random_body(random)
        joint = end * pin.SE3(pin.rpy.rpyToMatrix(0, 0, theta), np.zeros(3))
        parent = model.addJoint(parent, pin.JointModelRZ(), joint, f"joint{i}")
        model.appendBodyToJoint(parent, body, pin.SE3.Identity())
        end = pin.SE3(pin.rpy.rpyToMatrix(alpha, 0, 0), np.array([a, 0, d]))
        text += (
            f"[[arm.links]]\ntheta_deg = {np.degrees(theta)}\nalpha_deg = {np.degrees(alpha)}\n"
            f"d = {d}\na = {a}\n{body_keys(body, 'centre')}"
        )
    return model, text


@pytest.mark.parametrize("make_arm", [table_arm, urdf_arm])
@pytest.mark.parametrize("count", range(1, 9))
def test_inverse_dynamics_match(program, tmp_path, make_arm, count):
    random = np.random.default_rng(count)
    model, arm = make_arm(random, count, tmp_path)
    hull = random_body(random)
    model.appendBodyToJoint(1, hull, pin.SE3.Identity())
    model.gravity = pin.Motion(np.array([0, 0, GRAVITY]), np.zeros(3))
    (tmp_path / "rov.toml").write_text(
        'thruster = "t200"\nthrusters = [{ position = [0, 0, 0], direction = [1, 0, 0] }]\n'
        f"[hull]\n{body_keys(hull, 'centre_of_gravity')}net_buoyancy = {-hull.mass * GRAVITY}\n"
        f"added_mass = {[0] * 6}\nquadratic_damping = {[0] * 6}\n"
        f"[arm]\ntrimmed = false\n{arm}"
    )
    sizes = {"rpy": 3, "nu": 6, "nu_dot": 6} | dict.fromkeys(["q", "q_dot", "q_ddot"], model.nv - 6)
    cases = [
        {key: random.uniform(-1.5, 1.5, size).tolist() for key, size in sizes.items()}
        for _ in range(10)
    ]
    (tmp_path / "cases.json").write_text(json.dumps(cases))

    ours = json.loads(program("arm_probe")("./rov.toml", "cases.json").stdout)

    for case, result in zip(cases, ours, strict=True):
        turn = pin.Quaternion(pin.rpy.rpyToMatrix(*case["rpy"])).coeffs()
        expected = pin.rnea(
            model,
            model.createData(),
            np.concatenate([np.zeros(3), turn, case["q"]]),
            np.array(case["nu"] + case["q_dot"]),
            np.array(case["nu_dot"] + case["q_ddot"]),
        )
        np.testing.assert_allclose(result, expected, rtol=0, atol=1e-9)
