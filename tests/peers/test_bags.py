from decimal import Decimal

import pytest
from mcap.reader import NonSeekingReader, make_reader
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

JAZZY = get_typestore(Stores.ROS2_JAZZY)


def messages_in(path, topic=None):
    with AnyReader([path], default_typestore=JAZZY) as reader:
        chosen = [each for each in reader.connections if topic in (None, each.topic)]
        for connection, _, raw in reader.messages(chosen):
            yield connection.topic, reader.deserialize(raw, connection.msgtype)


def imu_rows(path, topic):
    rows = []
    for _, imu in messages_in(path, topic):
        w, a, stamp = imu.angular_velocity, imu.linear_acceleration, imu.header.stamp
        rows.append([stamp.sec * 10**9 + stamp.nanosec, w.x, w.y, w.z, a.x, a.y, a.z])
    return rows


def our_rows(cli, path):
    cli("convert", path, "--out", "ours.csv")
    lines = [line.split(",") for line in (cli.folder / "ours.csv").read_text().splitlines()[1:]]
    return [[int(Decimal(time) * 10**9), *map(float, values)] for time, *values in lines]


@pytest.mark.parametrize(
    "name",
    [
        "ros1_bag/test1.bag",
        "husky_converted/ros1_lz4.bag",
        "husky_converted/mcap_zstd",
        "husky_converted/db3",
    ],
)
def test_real_bags_read_as_rosbags_reads_them(cli, data, name):
    path = data / "formats" / name
    assert our_rows(cli, path) == imu_rows(path, "/imu/data")


@pytest.fixture
def ours(program, tmp_path):
    program("logs_probe")("mcap", "ours.mcap")
    return tmp_path / "ours.mcap"


@pytest.mark.parametrize("storage", [StoragePlugin.SQLITE3, StoragePlugin.MCAP])
@pytest.mark.parametrize("mode", [CompressionMode.FILE, CompressionMode.MESSAGE])
def test_bags_that_rosbags_compresses_read(cli, ours, storage, mode):
    writer = Writer(cli.folder / "theirs", version=9, storage_plugin=storage)
    writer.set_compression(mode, CompressionFormat.ZSTD)
    with writer, AnyReader([ours]) as reader:
        copies = {
            each.id: writer.add_connection(each.topic, each.msgtype, typestore=JAZZY)
            for each in reader.connections
        }
        for connection, time, raw in reader.messages():
            writer.write(copies[connection.id], time, raw)
    assert our_rows(cli, "theirs") == imu_rows(ours, "/imu/data_raw")
    assert cli.json("inspect", "theirs")["mount"] == "forward,right,down"


def test_rosbags_reads_what_we_write_as_standard_messages(cli, ours):
    with AnyReader([ours]) as reader:
        for connection in reader.connections:
            assert reader.typestore.hash_rihs01(connection.msgtype) == JAZZY.hash_rihs01(
                connection.msgtype
            )
    last = dict(messages_in(ours))
    assert last["/imu/data_raw"].angular_velocity.z == 3999 / 8192
    assert last["/range/range_0"].range == 1.5
    assert last["/joint_states"].name == ["elbow"]
    assert last["/cmd_vel"].twist.angular.z == -0.125
    assert last["/flight/z"].data == 3
    assert last["/events"].data == "stop: tilt"
    pose = last["/flight/pose"].pose  # Heading north is a quarter turn from east.
    assert (pose.position.x, pose.position.y, pose.position.z) == (2, 1, -3)
    assert (pose.orientation.z, pose.orientation.w) == pytest.approx((0.5**0.5, 0.5**0.5))
    assert our_rows(cli, ours) == imu_rows(ours, "/imu/data_raw")


def test_the_mcap_package_accepts_our_checksums_and_indexes(ours):
    with ours.open("rb") as file:
        streamed = sum(1 for _ in NonSeekingReader(file, validate_crcs=True).iter_messages())
    with ours.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        statistics = reader.get_summary().statistics
        assert statistics.chunk_count > 1
        assert statistics.message_count == streamed == sum(1 for _ in reader.iter_messages())
        assert sum(1 for _ in reader.iter_messages(start_time=39 * 10**9)) == 100
