import json
import random
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from pymavlink import mavutil
from pymavlink.dialects.v20 import ardupilotmega as dialect


def decoded_by_us(program, frames):
    command = [program("logs_probe").path, "mavlink"]
    done = subprocess.run(command, input=frames, capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def random_message(kind, rng):
    payload = bytes(rng.randrange(1, 120) for _ in range(kind.unpacker.size))
    values = iter(kind.unpacker.unpack(payload))
    fields = {}
    for name, length in zip(kind.ordered_fieldnames, kind.lengths, strict=True):
        fields[name] = next(values) if length == 1 else [next(values) for _ in range(length)]
    return kind(**fields), fields


def by_name(ours):
    """Our numbered channels are arrays."""
    fields = {}
    for name, value in zip(ours["names"].split(", "), ours["values"], strict=True):
        if numbered := re.fullmatch(r"(chan|servo)_raw(_more)?", name):
            first = 9 if numbered[2] else 1
            fields |= {f"{numbered[1]}{i}_raw": item for i, item in enumerate(value, first)}
        else:
            fields[name] = value
    return fields


def test_checksum_seeds_match_the_dialect(program):
    ours = dict(
        map(int, line.split()) for line in program("logs_probe")("seeds").stdout.splitlines()
    )
    assert len(ours) > 250
    assert ours == {key: dialect.mavlink_map[key].crc_extra for key in ours}


def test_every_field_of_every_message_agrees_in_both_directions(program):
    rng = random.Random(1)
    link = dialect.MAVLink(None, 7, 9)
    sent = {key: random_message(kind, rng) for key, kind in dialect.mavlink_map.items()}
    frames = {key: message.pack(link) for key, (message, _) in sent.items()}
    found = decoded_by_us(program, b"".join(frames.values()))
    assert len(found) >= 29
    for ours in found:
        theirs = sent[ours["id"]][1]
        assert by_name(ours) == {
            name.lower(): list(value) if isinstance(value, bytes) else value
            for name, value in theirs.items()
        }
        assert bytes(ours["frame"]) == frames[ours["id"]]


def test_version_1_and_signed_frames_are_read(program):
    link = dialect.MAVLink(None, 1, 1)
    message = dialect.MAVLink_attitude_message(5, 0.5, 0, 0, 0, 0, 0)
    old = message.pack(link, force_mavlink1=True)
    link.signing.secret_key, link.signing.sign_outgoing = bytes(32), True
    found = decoded_by_us(program, old + message.pack(link) + old)
    assert [by_name(ours)["roll"] for ours in found] == [0.5] * 3


@pytest.mark.parametrize(
    ("name", "kind", "stream", "fields", "scales"),
    [
        ("small.BIN", "IMU", "imu", "GyrX GyrY GyrZ AccX AccY AccZ", 1),
        ("small.BIN", "ATT", "attitude", "Roll Pitch", np.pi / 180),
        ("small.BIN", "RCOU", "pwm", "C1 C2 C3 C4 C5 C6 C7 C8", 1),
        (
            "small.tlog",
            "RAW_IMU",
            "imu",
            "xgyro ygyro zgyro xacc yacc zacc",
            [1e-3] * 3 + [9.80665e-3] * 3,
        ),
        ("small.tlog", "ATTITUDE", "attitude", "roll pitch yaw", 1),
        ("small.tlog", "GLOBAL_POSITION_INT", "depth", "relative_alt", -1e-3),
    ],
)
def test_real_logs_read_as_pymavlink_reads_them(cli, data, name, kind, stream, fields, scales):
    log = data / "formats/ardusub_logs" / name
    source = mavutil.mavlink_connection(str(log))
    theirs = {}
    while message := source.recv_match(type=kind):
        time = message.TimeUS / 1e6 if name.endswith("BIN") else message._timestamp
        theirs.setdefault(time, [getattr(message, field) for field in fields.split()])
    cli("convert", log, "--streams", stream, "--out", "ours.csv")
    ours = pd.read_csv(cli.folder / "ours.csv").to_numpy()
    np.testing.assert_allclose(ours[:, 0], list(theirs), rtol=0, atol=1e-6)
    expected = np.array(list(theirs.values())) * scales
    np.testing.assert_allclose(ours[:, 1 : 1 + expected.shape[1]], expected, atol=1e-12)
