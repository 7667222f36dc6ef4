"""From bags to a deployed guard.

python bag_to_guard.py [BAG...]

Give bags of ordinary driving, and your own vehicle file below. Without any, a simulated rover
records some.
"""

import sys

import truekeel

VEHICLE = "asguard"


def record(scenario: str, seed: int) -> str:
    return truekeel.simulate(
        scenario, with_="none", seed=seed, mcap=True, out=f"bags/{scenario}-{seed}"
    )["mcap"]


bags = sys.argv[1:] or [record("nominal", seed) for seed in range(12)]
print(truekeel.inspect(bags[0]))

# The last bag is kept from training, to see what the guard makes of driving that is new to it.
print(truekeel.train(bags[:-1], vehicle=VEHICLE, out="rover.guard"))
print(truekeel.detect(bags[-1], guard="rover.guard"))

# On the robot, truekeel-ros2 runs this same loop on the same file.
imu = truekeel.read_log(record("side-slope", 0))["imu"]
guard = truekeel.Guard("rover.guard")
for stamp, row in zip(imu.stamps.tolist(), imu.values, strict=True):
    guard.push(truekeel.ImuSample(stamp, row[:3], row[3:]))
    verdict = guard.step(stamp)
    if verdict.level == "stop":
        print(f"On a steepening side slope it stops at {stamp / 1e9:.2f} s: {verdict.reason}")
        break
else:
    sys.exit("The guard missed the tip-over")
print("Deploy it with: truekeel-ros2 --guard rover.guard")
