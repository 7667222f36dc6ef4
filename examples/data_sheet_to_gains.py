"""From a vehicle's data sheet to tuned gains.

The vehicle is made up. docs/vehicles.md says where to find or how to estimate each number.
"""

import truekeel

HORIZONTAL = [
    {"position": [0.25 * x, 0.18 * y, 0], "direction": [1, -x * y, 0]}
    for x in (1, -1)
    for y in (1, -1)
]
VERTICAL = [{"position": [0.2 * x, 0, -0.1], "direction": [0, 0, 1]} for x in (1, -1)]
VEHICLE = {
    "hull": {
        "mass": 24,
        "size": [0.7, 0.5, 0.35],
        "inertia": [0.7, 1.2, 1.4],
        "net_buoyancy": 3,
        "centre_of_buoyancy": [0, 0, -0.03],
        "added_mass": [12, 18, 30, 0.4, 0.6, 0.6],
        "linear_damping": [10, 12, 25, 0.5, 0.8, 0.5],
        "quadratic_damping": [110, 170, 240, 2, 3, 3],
    },
    "thruster": "t200",
    "thrusters": HORIZONTAL + VERTICAL,
    "tether": "fathom",
    "tow_point": [-0.35, 0, 0],
}
SETTINGS = {"vehicle": VEHICLE, "sea": "tank"}

# It flies before any tuning, on gains derived from its model.
print(truekeel.simulate("helix", with_="pid", set=SETTINGS))

# A short search; leave `budget` out for a thorough one.
print(truekeel.tune(["helix", "rectangle"], with_="pid", set=SETTINGS, budget=40, out="gains.toml"))

# A scenario and seeds that the search did not see.
print(truekeel.compare("zigzag", with_=["pid", "gains.toml"], set=SETTINGS, seeds="0:8"))
