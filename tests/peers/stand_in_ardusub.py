"""An autopilot written on pymavlink that does what ArduSub's MANUAL mode and failsafes do.

`truekeel sitl` is its physics and its DVL, and it also plays the topside. It runs in lock step with
`truekeel-ardusub --clock autopilot`, so a loaded machine only makes it slower.
"""

import json
import math
import random
import re
import socket
import struct
import subprocess

from pymavlink.dialects.v20 import ardupilotmega as mavlink

PATIENCE_S = 120
NEUTRAL = [1500] * 6
MANUAL, DEPTH_HOLD = 19, 2
WAITING, READY, HOLDING = 0, 1, 2
DIRECTIONS = [-1, -1, 1, 1, -1, 1, 1, -1]
# Roll, pitch, yaw, throttle, forward and lateral, for each motor of VECTORED_6DOF.
FACTORS = [
    (0, 0, 1, 0, -1, 1),
    (0, 0, -1, 0, -1, -1),
    (0, 0, -1, 0, 1, 1),
    (0, 0, 1, 0, 1, -1),
    (1, -1, 0, -1, 0, 0),
    (-1, -1, 0, -1, 0, 0),
    (1, 1, 0, -1, 0, 0),
    (-1, 1, 0, -1, 0, 0),
]


def pulses(channels):
    pitch, roll, throttle, yaw, forward, lateral = ((pwm - 1500) / 400 for pwm in channels)
    axes = (roll, pitch, yaw, throttle, forward, lateral)
    outputs = [sum(f * a for f, a in zip(row, axes, strict=True)) for row in FACTORS]
    scales = [max(1, *map(abs, outputs[first : first + 4])) for first in (0, 4)]
    return [round(1500 + 400 * DIRECTIONS[i] * outputs[i] / scales[i // 4]) for i in range(8)]


def udp():
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    made.bind(("127.0.0.1", 0))
    made.settimeout(PATIENCE_S)
    return made


def ports_in(line):
    return [int(port) for port in re.findall(r"127\.0\.0\.1:(\d+)", line)]


class Physics:
    def __init__(self, truekeel, *options):
        command = [truekeel, "sitl", "--port", "0", "--dvl", "0", "--json", *options]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.port, self.dvl_port = ports_in(self.process.stderr.readline())
        self.socket = udp()

    def send(self, packet):
        self.socket.sendto(packet, ("127.0.0.1", self.port))

    def exchange(self, frame, pwm, rate=40, channels=16):
        magic = {16: 18458, 32: 29569}[channels]
        self.send(struct.pack(f"<HHI{channels}H", magic, rate, frame, *pwm, *[0] * (channels - 8)))
        return self.socket.recv(4096)

    def stop(self):
        self.process.terminate()
        self.socket.close()
        return self.process.communicate(timeout=PATIENCE_S)[0]


class Autopilot:
    def __init__(self, physics):
        self.physics = physics
        self.socket = udp()
        self.companion_port = None
        self.own, self.topside = mavlink.MAVLink(None, 1, 1), mavlink.MAVLink(None, 255, 190)
        self.parameters = {
            "FRAME_CONFIG": 2,
            "FS_PILOT_INPUT": 2,
            "FS_PILOT_TIMEOUT": 3,
            "FS_GCS_ENABLE": 2,
            "MAV_GCS_SYSID": 255,
            **{f"MOT_{i + 1}_DIRECTION": sign for i, sign in enumerate(DIRECTIONS)},
        }
        self.mishap_chance = 0
        self.random = random.Random(0)
        self.has_topside = True
        self.texts, self.commands, self.overrides, self.held_up = [], [], [], []
        self.companion_state = None
        self.frame = 0
        self.reboot()
        self.armed = True

    def reboot(self):
        self.boot_frame = self.last_input_frame = self.frame
        self.armed, self.mode, self.channels = False, MANUAL, NEUTRAL

    def spoil(self, data):
        """What a bad link makes of one datagram now. It holds some back for later."""
        mishap = self.random.random() / self.mishap_chance if self.mishap_chance else math.inf
        if mishap < 1:
            return []
        if mishap < 2:
            return [data, data]
        if mishap < 3:
            spoiled = bytearray(data)
            spoiled[self.random.randrange(len(data))] ^= 0x24
            return [bytes(spoiled)]
        if mishap < 4:
            self.held_up.append((self.frame + self.random.randint(1, 12), data))
            return []
        return [data]

    def send(self, message, sender=None, reliably=False):
        sender = sender or self.own
        data = message.pack(sender)
        sender.seq = (sender.seq + 1) % 256
        for datagram in [data] if reliably else self.spoil(data):
            self.socket.sendto(datagram, ("127.0.0.1", self.companion_port))

    def receive(self):
        [message] = mavlink.MAVLink(None).parse_buffer(self.socket.recv(4096))
        kind = message.get_type()
        if kind == "NAMED_VALUE_FLOAT":
            self.companion_state = message.value
        elif kind == "STATUSTEXT":
            self.texts.append(message.text)
        elif self.random.random() >= self.mishap_chance:
            self.obey(kind, message)
        return kind

    def obey(self, kind, message):
        from_station = message.get_srcSystem() == 255
        if kind == "PARAM_REQUEST_READ" and message.param_id in self.parameters:
            name, value = message.param_id, self.parameters[message.param_id]
            self.send(self.own.param_value_encode(name.encode(), value, 9, 0, 65535))
        elif kind == "RC_CHANNELS_OVERRIDE" and from_station:
            assert (message.target_system, message.chan7_raw, message.chan9_raw) == (1, 65535, 0)
            self.channels = [getattr(message, f"chan{i}_raw") for i in range(1, 7)]
            self.overrides.append(self.channels)
            self.last_input_frame = self.frame
        elif kind == "COMMAND_LONG":
            self.commands.append(message.command)
            if message.command == mavlink.MAV_CMD_DO_SET_MODE:
                self.mode = int(message.param2)
        else:
            assert kind in ("PARAM_REQUEST_READ", "HEARTBEAT")
            assert not from_station

    def tick(self):
        """Moves on by 25 ms, and reports. The attitude goes last, since it carries the time."""
        self.frame += 1
        if self.channels != NEUTRAL and self.frame - self.last_input_frame > 120:
            self.armed, self.channels = False, NEUTRAL
        pwm = pulses(self.channels if self.armed and self.mode == MANUAL else NEUTRAL)
        self.state = json.loads(self.physics.exchange(self.frame, pwm))
        own, boot_ms = self.own, 25 * (self.frame - self.boot_frame)
        for due, data in self.held_up:
            if due == self.frame:
                self.socket.sendto(data, ("127.0.0.1", self.companion_port))
        if self.frame % 20 == 1:
            self.send(own.heartbeat_encode(12, 3, 128 * self.armed, self.mode, 4))
            if self.has_topside:
                self.send(own.heartbeat_encode(6, 8, 0, 0, 4), self.topside)
        gyro, force = self.state["imu"]["gyro"], self.state["imu"]["accel_body"]
        milli_g = [round(1000 * value / 9.80665) for value in force]
        self.send(own.raw_imu_encode(1000 * boot_ms, *milli_g, *[0] * 6))
        if self.frame % 2 == 0:
            hectopascals = 1013.25 + 10.25 * 9.80665 * self.state["position"][2]
            self.send(own.scaled_pressure2_encode(boot_ms, hectopascals, 0, 1200))
            self.send(own.servo_output_raw_encode(1000 * boot_ms, 0, *pwm))
        attitude = own.attitude_encode(boot_ms, *self.state["attitude"], *gyro)
        self.send(attitude, reliably=self.frame % 2 == 0)

    def run(self, seconds):
        for _ in range(round(seconds * 20)):
            self.tick()
            self.tick()
            while self.receive() != "NAMED_VALUE_FLOAT":
                pass

    def run_until(self, state):
        for _ in range(60):
            self.run(0.5)
            if self.companion_state == state:
                return
        raise AssertionError(f"the companion stays in state {self.companion_state}: {self.texts}")


class Companion:
    def __init__(self, program, autopilot, recording, *options):
        command = [program, "bluerov2-heavy", "--listen", "0", "--orders", "0"]
        command += ["--set", "trust_signs=true"]
        command += ["--dvl", str(autopilot.physics.dvl_port), "--record", recording, *options]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        [autopilot.companion_port] = ports_in(self.process.stdout.readline())
        [self.orders_port] = ports_in(self.process.stdout.readline())

    def ask(self, order):
        with udp() as operator:
            operator.sendto(order.encode(), ("127.0.0.1", self.orders_port))
            return operator.recv(4096).decode().strip()

    def stop(self):
        self.process.kill()
        self.process.communicate(timeout=PATIENCE_S)
