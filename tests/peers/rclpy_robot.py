"""A real ROS 2 node that drives, lurches, and prints what came back from truekeel-ros2."""

import json
import math
import time

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Imu
from std_msgs.msg import Bool, Empty, String

rclpy.init()
node = rclpy.create_node("robot")
heard = {"speed": None, "verdict": {}, "lock": None}
imu = node.create_publisher(Imu, "imu/data", qos_profile_sensor_data)
planner = node.create_publisher(Twist, "cmd_vel_in", 10)
reset = node.create_publisher(Empty, "guard/reset", 10)
node.create_subscription(
    TwistStamped, "cmd_vel", lambda m: heard.update(speed=m.twist.linear.x), 10
)
node.create_subscription(
    String, "guard/verdict", lambda m: heard.update(verdict=json.loads(m.data)), 10
)
node.create_subscription(Bool, "guard/lock", lambda m: heard.update(lock=m.data), 10)
samples, roll = 0, 0.0


def drive_until(condition, roll_rate=0.0):
    global samples, roll
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, heard
        samples += 1
        roll += roll_rate / 100
        message = Imu()
        message.header.stamp.sec, message.header.stamp.nanosec = divmod(samples * 10**7, 10**9)
        message.angular_velocity.x = roll_rate
        accel = message.linear_acceleration
        accel.x, accel.y, accel.z = samples % 3 / 50, 9.81 * math.sin(roll), 9.81 * math.cos(roll)
        imu.publish(message)
        command = Twist()
        command.linear.x = 0.5
        planner.publish(command)
        time.sleep(0.01)
        for _ in range(4):
            rclpy.spin_once(node, timeout_sec=0)


drive_until(lambda: heard["speed"] == 0.5)
drive_until(lambda: roll > 0.9, roll_rate=1.0)
drive_until(lambda: roll < 0, roll_rate=-1.0)
print(json.dumps(heard), flush=True)
reset.publish(Empty())
drive_until(lambda: heard["speed"] == 0.5 and not heard["lock"])
