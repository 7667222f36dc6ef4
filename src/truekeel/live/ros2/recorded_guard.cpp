#include "truekeel/live/ros2/recorded_guard.hpp"

#include "truekeel/core/error.hpp"
#include "truekeel/files/json.hpp"

namespace truekeel::live {
namespace {

std::vector<double> numbers_in(const Record& record, std::size_t count) {
  std::vector<double> numbers = record.numbers();
  if (numbers.size() == count) return numbers;
  throw InputError(record.place + ": '" + record.kind + "' needs " + std::to_string(count) +
                   " numbers");
}

guard::Velocity velocity_in(const Record& record) {
  const std::vector<double> numbers = numbers_in(record, 3);
  return {numbers[0], numbers[1], numbers[2]};
}

template <class Sample>
Sample reading_in(const Record& record) {
  const std::vector<double> numbers = numbers_in(record, 2);
  if (!(numbers[0] >= 0 && numbers[0] < guard::most_joints)) {
    throw InputError(record.place + ": no such beam or joint");
  }
  return {static_cast<std::size_t>(numbers[0]), numbers[1]};
}

}  // namespace

std::shared_ptr<const guard::Model> GuardSetup::applied_to(guard::Model model) const {
  if (!mount.empty()) model.mount = Vec3(mount.data());
  if (!ranges) model.vehicle.beams.clear();
  if (!joints) model.vehicle.arm.clear();
  return std::make_shared<guard::Model>(std::move(model));
}

void GuardSetup::declare(Fields& f) {
  f.text("with", with, "The detector that stops the rover");
  f.numbers("mount", mount, "rad", {-7, 7}, "The IMU's roll, pitch and yaw on the body");
  f.flag("ranges", ranges, "Whether the beams are read");
  f.flag("joints", joints, "Whether the arm's joints are read");
  f.require(mount.empty() || mount.size() == 3, "mount", "must hold roll, pitch and yaw");
}

RecordedGuard::RecordedGuard(const guard::Model& model, const GuardSetup& setup,
                             const files::Path& recording)
    : guard_(setup.applied_to(model), setup.with),
      recorder_(std::in_place, recording, guard_program) {
  recorder_->write("setup", 0, files::json_text(to_value(setup)));
  recorder_->flush();
}

void RecordedGuard::record(std::string_view kind, Nanos time,
                           std::initializer_list<double> numbers) {
  if (recorder_) recorder_->write(kind, time, std::span(numbers.begin(), numbers.size()));
}

void RecordedGuard::push(const guard::ImuSample& sample) {
  if (recorder_) recorder_->write("imu", sample.stamp, sample.row());
  guard_.push(sample);
}

void RecordedGuard::push(const guard::RangeSample& sample) {
  record("range", now_, {static_cast<double>(sample.beam), sample.range});
  guard_.push(sample);
}

void RecordedGuard::push(const guard::JointSample& sample) {
  record("joint", now_, {static_cast<double>(sample.joint), sample.angle});
  guard_.push(sample);
}

void RecordedGuard::push(const guard::Velocity& sent) {
  record("sent", now_, {sent.forward, sent.turn, sent.left});
  guard_.push(sent);
}

const guard::Verdict& RecordedGuard::step(Nanos now) {
  record("step", now_ = now);
  const guard::Verdict& verdict = guard_.step(now);
  if (recorder_ && (verdict.level != recorded_.level || verdict.reason != recorded_.reason)) {
    recorder_->write(
        "verdict", verdict.stop_stamp,
        std::string(level_text(verdict.level)) + ": " + std::string(reason_text(verdict.reason)));
  }
  recorded_ = verdict;
  return verdict;
}

guard::Velocity RecordedGuard::gate(const guard::Velocity& command) {
  record("gate", now_, {command.forward, command.turn, command.left});
  return guard_.gate(command);
}

void RecordedGuard::reset() {
  record("reset", now_);
  guard_.reset();
  recorded_ = guard_.verdict();
}

void RecordedGuard::allow_recovery() {
  record("recover", now_);
  guard_.allow_recovery();
}

std::optional<std::string> RecordedGuard::flush() {
  try {
    if (recorder_) recorder_->flush();
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    recorder_.reset();
    return error.what();
  }
}

void repeat(const Record& record, guard::Guard& guard) {
  if (record.kind == "imu") {
    const std::vector<double> row = numbers_in(record, 6);
    guard.push(guard::ImuSample{record.time, Vec3(row.data()), Vec3(&row[3])});
  } else if (record.kind == "step") {
    guard.step(record.time);
  } else if (record.kind == "gate") {
    guard.gate(velocity_in(record));
  } else if (record.kind == "sent") {
    guard.push(velocity_in(record));
  } else if (record.kind == "range") {
    guard.push(reading_in<guard::RangeSample>(record));
  } else if (record.kind == "joint") {
    guard.push(reading_in<guard::JointSample>(record));
  } else if (record.kind == "reset") {
    guard.reset();
  } else if (record.kind == "recover") {
    guard.allow_recovery();
  } else if (record.kind != "verdict") {
    throw InputError(record.place + ": unknown record '" + record.kind + "'");
  }
}

}  // namespace truekeel::live
