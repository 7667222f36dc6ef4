"""Reading an IMU from each container, beside pandas, rosbags and bare decompression."""

import struct
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Row, best_cpu_s, data_folder, run
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from numpy.typing import NDArray
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

MESSAGES = 40_000
IMU = "sensor_msgs/msg/Imu"
ROS2 = get_typestore(Stores.ROS2_JAZZY)
START_NS = 1_700_000_000 * 10**9
PERIOD_NS = 10**7


def noisy_imu(count: int) -> NDArray[np.float64]:
    noise = np.random.default_rng(0).normal(size=(count, 6))
    return noise * [0.05, 0.05, 0.05, 0.5, 0.5, 0.5] + [0, 0, 0, 0, 0, 9.81]


def messages(ros1: bool) -> Iterator[tuple[int, bytes]]:
    """As a real driver sends them: noisy readings and orientation, and constant covariances."""
    covariance = np.eye(3).ravel() * 0.0004
    for i, row in enumerate(noisy_imu(MESSAGES)):
        stamp = START_NS + i * PERIOD_NS
        time = struct.pack("<II", *divmod(stamp, 10**9))
        header = (
            struct.pack("<I", i) + time + b"\x08\0\0\0imu_link"
            if ros1
            else b"\0\1\0\0" + time + b"\x09\0\0\0imu_link\0\0\0\0"
        )
        fields = [row[:4] / 7, covariance, row[:3], covariance, row[3:], covariance]
        yield stamp, header + np.concatenate(fields).tobytes()


def write_mcap(path: Path, compression: str) -> None:
    with path.open("wb") as file:
        writer = McapWriter(file, compression=CompressionType[compression.upper()])
        writer.start("ros2")
        definition = ROS2.generate_msgdef(IMU, ros_version=2)[0].encode()
        schema = writer.register_schema(IMU, "ros2msg", definition)
        channel = writer.register_channel("/imu", "cdr", schema)
        for stamp, data in messages(ros1=False):
            writer.add_message(channel, stamp, data, stamp)
        writer.finish()


def write_ros1(path: Path, compression: str) -> None:
    writer = rosbag1.Writer(path)
    if compression != "none":
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression.upper()])
    with writer:
        connection = writer.add_connection("/imu", IMU, typestore=get_typestore(Stores.ROS1_NOETIC))
        for stamp, data in messages(ros1=True):
            writer.write(connection, stamp, data)


def write_db3(path: Path, _compression: str) -> None:
    with rosbag2.Writer(path, version=9) as writer:
        connection = writer.add_connection("/imu", IMU, typestore=ROS2)
        for stamp, data in messages(ros1=False):
            writer.write(connection, stamp, data)


def read_with_rosbags(path: Path) -> None:
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            reader.deserialize(data, connection.msgtype)


def chunks_of(path: Path) -> Iterator[bytes]:
    """The compressed bytes of each chunk of a ROS 1 bag or an MCAP file."""
    data = path.read_bytes()
    at = 13 if path.suffix == ".bag" else 8
    while at < len(data) - 8:
        if path.suffix == ".bag":
            start = at + 8 + struct.unpack_from("<I", data, at)[0]
            end = start + struct.unpack_from("<I", data, start - 4)[0]
            is_chunk = b"op=\5" in data[at:start]
        else:
            end = at + 9 + struct.unpack_from("<Q", data, at + 1)[0]
            is_chunk = data[at] == 6
            start = at + 49 + data[at + 37] if is_chunk else end
        if is_chunk:
            yield data[start:end]
        at = end


def compressed_row(name: str, path: Path, codec: str, count: int) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        files = []
        for i, chunk in enumerate(chunks_of(path)):
            files.append(Path(folder) / str(i))
            files[-1].write_bytes(chunk)
        work = f"{codec}+crc" if path.suffix == ".mcap" else codec
        ours = float(run("logs_bench", path).stdout) * 1e9 / count
        bare = float(run("logs_bench", work, *files).stdout) * 1e9 / count
    return Row(name, ours, "ns/message", bare, f"bare {work}", 1 / 1.5)


def bag_rows(folder: Path) -> Iterator[Row]:
    per_message = 1e9 / MESSAGES
    for kind, suffix, write, codecs in [
        ("mcap", ".mcap", write_mcap, ["none", "zstd", "lz4"]),
        ("ros1", ".bag", write_ros1, ["none", "bz2", "lz4"]),
        ("db3", "", write_db3, ["none"]),
    ]:
        for codec in codecs:
            path = folder / f"{kind}-{codec}{suffix}"
            write(path, codec)
            if codec != "none":
                yield compressed_row(f"logs-{kind}-{codec}", path, codec, MESSAGES)
                continue
            ours = float(run("logs_bench", path).stdout) * per_message
            peer = best_cpu_s(partial(read_with_rosbags, path)) * per_message
            yield Row(f"logs-{kind}", ours, "ns/message", peer, "rosbags", 20)
    if data := data_folder():
        husky = data / "formats" / "husky_converted"
        yield compressed_row("logs-husky-lz4", husky / "ros1_lz4.bag", "lz4", 2000)
        yield compressed_row("logs-husky-zstd", husky / "mcap_zstd/mcap_zstd.mcap", "zstd", 2000)


def write_csv(path: Path, count: int, digits: int) -> Path:
    block = [",".join(f"{x:.{digits}g}" for x in row) for row in noisy_imu(10_000)]
    with path.open("w") as file:
        file.write("time,wx,wy,wz,ax,ay,az\n")
        file.writelines(f"{i // 100}.{i % 100:02},{block[i % len(block)]}\n" for i in range(count))
    return path


def logs() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        count = 200_000
        for name, digits in [("logs", 16), ("logs-short-numbers", 6)]:
            path = write_csv(Path(folder) / "imu.csv", count, digits)
            ours = float(run("logs_bench", path).stdout)
            peer = best_cpu_s(partial(pd.read_csv, path))
            yield Row(name, ours * 1e9 / count, "ns/row", peer * 1e9 / count, "pandas", 2)
        yield from bag_rows(Path(folder))


def long_logs() -> Iterator[Row]:
    """Peak memory on ten hours at 100 Hz, and the time beside one hour's."""
    with tempfile.TemporaryDirectory() as folder:
        short, long = (write_csv(Path(folder) / f"{h}.csv", h * 360_000, 6) for h in [1, 10])
        guard = Path(folder) / "guard.safetensors"
        drive = write_csv(Path(folder) / "drive.csv", 30_000, 6)
        run("truekeel", "train", drive, "--out", guard, "--set", "training.steps=20")
        commands: list[list[object]] = [
            ["inspect", "--out", folder],
            ["convert", "--out", Path(folder) / "out.csv"],
            ["detect", "--guard", guard, "--with", "tilt", "--out", folder],
        ]
        for command, *options in commands:
            one, ten = (run("truekeel", command, log, *options) for log in [short, long])
            note = f"{ten.cpu_s:.2f} CPU-s; one hour takes {one.cpu_s:.2f}"
            yield Row(f"ten-hours-{command}", ten.peak_mb, "MB", limit=100, note=note)


BENCHMARKS = {"logs": logs, "long-logs": long_logs}
