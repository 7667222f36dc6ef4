import math
import resource
import struct

import pytest

HEADER = "time,wx,wy,wz,ax,ay,az\n"
HUSKY = ["ros1_plain.bag", "ros1_lz4.bag", "mcap_plain", "mcap_zstd", "db3", "rostopic_echo_p.csv"]


def rows(path):
    return [[float(cell) for cell in line.split(",")] for line in path.read_text().splitlines()[1:]]


def write(path, table):
    path.write_text(HEADER + "".join(",".join(map(str, row)) + "\n" for row in table))
    return path


def test_the_six_husky_containers_give_the_same_samples(cli, data, tmp_path):
    converted = set()
    for name in HUSKY:
        log = data / "formats/husky_converted" / name
        found = cli.json("inspect", log)
        assert (found["samples"], found["first_stamp_ns"]) == (2000, 1432235497988949113)
        assert found["mean_accel"] == pytest.approx([-0.04, 9.79, 0.06], abs=0.005)
        cli("convert", log, "--out", "imu.csv")
        converted.add((tmp_path / "imu.csv").read_text())
    assert len(converted) == 1
    assert converted.pop().startswith(HEADER + "1432235497.988949113,0.025469467043876648,")


@pytest.mark.parametrize(
    ("name", "samples", "rate_hz"),
    [
        ("ros1_bag/test1.bag", 11865, 30),
        ("ardusub_logs/small.BIN", 594, 25),
        ("ardusub_logs/small.tlog", 528, 2),
        ("xsens_xio/data_xsens.txt", 953, 50),
        ("xsens_xio/ximu3_Inertial.csv", 500, 50),
        ("euroc_layout", 22, 200),
    ],
)
def test_real_files_read(cli, data, name, samples, rate_hz):
    found = cli.json("inspect", data / "formats" / name)
    assert (found["samples"], found["gaps"]) == (samples, 0)
    assert found["rate_hz"] == pytest.approx(rate_hz, rel=0.01)


def test_real_faults_are_reported(cli, data):
    tlog = cli.json("inspect", data / "formats/ardusub_logs/small.tlog")
    assert "4 of 35916 frames fail their CRC" in tlog["warnings"][0]
    constant = cli.json("inspect", data / "formats/plotjuggler/rosbag2_test")
    assert constant["mean_accel"] == [151, 152, 153]
    assert "far above gravity" in constant["warnings"][0]
    stalled = cli.json("inspect", data / "scooter/raw/04_left_overturn")
    assert (stalled["gaps"], stalled["duplicates"]) == (6, 10327)
    for name in ["talker.db3", "talker.mcap", "empty_bag_0.db3"]:
        assert "/rosout" in cli.refuses("inspect", data / "formats/ros2_no_imu" / name)
    assert "/turtle1/cmd_vel" in cli.refuses("inspect", data / "formats/plotjuggler/turtle.csv")


def test_no_real_log_is_refused_and_degrees_are(cli, data, tmp_path):
    assert len(cli.json("inspect", data / "borealtc")["runs"]) == 50
    assert len(cli.json("inspect", data / "scooter")["runs"]) == 20
    for log in [*data.glob("borealtc/*/imu_01.csv"), *data.glob("scooter/segments/0[34]*_0.csv")]:
        table = [[row[0], *map(math.degrees, row[1:4]), *row[4:]] for row in rows(log)]
        assert "--units deg/s" in cli.refuses("inspect", write(tmp_path / "deg.csv", table)), log


def test_convert_resamples_without_aliasing_and_turns_to_the_body(cli, tmp_path):
    def wave(hz, t):
        return 0.2 * math.sin(2 * math.pi * hz * t)

    times = [i / 1000 for i in range(2000)]
    log = write(
        tmp_path / "fast.csv", [[t, wave(203, t), 0, wave(1, t), 0, 0, -9.8] for t in times]
    )
    assert "upside down" in cli.refuses("convert", log, "--out", "a.csv", "--mount", "FLU")
    assert "the log itself" in cli.refuses("convert", log, "--out", log)
    cli("convert", log, "--out", "a.csv", "--mount", "FRD", "--resample", 100)
    settled = rows(tmp_path / "a.csv")[20:]
    assert len(settled) == pytest.approx(180, abs=1)
    assert max(abs(row[1]) for row in settled) < 0.002
    assert max(abs(row[3] + wave(1, row[0])) for row in settled) < 0.03
    assert settled[0][6] == pytest.approx(9.8)


def test_a_converted_dive_reads_back_as_the_same_streams(cli, data):
    tlog = data / "formats/ardusub_logs/small.tlog"
    cli(
        "convert",
        tlog,
        "--out",
        "all.csv",
        "--streams",
        "imu,attitude,rates,velocity,depth,fix,pwm",
    )
    before, after = (cli.json("inspect", log)["streams"] for log in [tlog, "all.csv"])
    for key in ["stream", "samples", "first_stamp_ns", "last_stamp_ns"]:
        assert [stream[key] for stream in after] == [stream[key] for stream in before]


def test_inspect_plots_on_request(cli, tmp_path):
    log = write(tmp_path / "imu.csv", [[i / 100, 0, 0, 0, 0, 0, 9.8] for i in range(10)])
    assert "report" not in cli.json("inspect", log)
    assert (
        "How it was read" in (tmp_path / cli.json("inspect", log, "--plot")["report"]).read_text()
    )


def ros1_record(op, size, *fields):
    header = b"".join(struct.pack("<I", len(field)) + field for field in [b"op=" + op, *fields])
    return struct.pack("<I", len(header)) + header + struct.pack("<I", size)


MCAP = b"\x89MCAP0\r\n"
ROS1 = b"#ROSBAG V2.0\n" + ros1_record(b"\3", 0)
BOMB = struct.pack("<QQQII4sQ", 0, 0, 8 << 30, 0, 4, b"zstd", 1) + b"x"


@pytest.mark.parametrize(
    ("start", "rule"),
    [
        (HEADER.encode(), "1 MiB"),
        (MCAP + struct.pack("<BQ", 6, 1 << 40), "256 MiB"),
        (MCAP + struct.pack("<BQ", 6, len(BOMB)) + BOMB, "256 MiB"),
        (ROS1 + ros1_record(b"\5", 3 << 30), "256 MiB"),
        (ROS1 + ros1_record(b"\5", 1, b"compression=bz2", b"size=\xff\xff\xff\xff"), "256 MiB"),
    ],
)
def test_limits_are_refused_under_a_memory_cap(cli, tmp_path, start, rule):
    (tmp_path / "huge").write_bytes(start + b"1" * (2 << 20))

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    assert rule in cli("inspect", "huge", status=2, preexec_fn=cap).stderr
