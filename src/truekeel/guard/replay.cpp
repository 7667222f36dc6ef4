#include "truekeel/guard/replay.hpp"

#include <cstdlib>
#include <limits>

namespace truekeel::guard {
namespace {

/// The rows of one stream that have not been pushed yet.
struct Cursor {
  const Stream* stream;
  std::size_t next = 0;

  void take_until(Nanos stamp, const auto& take) {
    for (; stream != nullptr && next < stream->size() && stream->stamps[next] <= stamp; ++next) {
      take(stream->row(next));
    }
  }
};

}  // namespace

ImuSample imu_sample(const Stream& imu, std::size_t i) {
  const std::span<const double> row = imu.row(i);
  return {imu.stamps[i], {row[0], row[1], row[2]}, {row[3], row[4], row[5]}};
}

void replay(const Trace& run, Guard& guard, const std::function<void(Nanos)>& after_step) {
  const Stream& imu = run.at("imu");
  Cursor ranges{run.find("ranges")};
  Cursor joints{run.find("joints")};
  Cursor commands{run.find("command")};
  using Row = std::span<const double>;
  const auto push_others_until = [&](Nanos now) {
    ranges.take_until(now, [&](Row row) {
      for (std::size_t k = 0; k < row.size(); ++k) guard.push(RangeSample{k, row[k]});
    });
    joints.take_until(now, [&](Row row) {
      for (std::size_t k = 0; k < row.size(); ++k) guard.push(JointSample{k, row[k]});
    });
    commands.take_until(now, [&](Row row) { guard.push(Velocity{row[0]}); });
  };
  for (std::size_t i = 0; i < imu.size(); ++i) {
    const Nanos now = imu.stamps[i];
    push_others_until(now);
    const std::int64_t gaps = guard.counts().gaps;
    guard.push(imu_sample(imu, i));
    // A run's clock cannot tell a silence from a jump, so the time across a gap is not counted.
    if (guard.counts().gaps != gaps) guard.skip_to(now);
    guard.step(now);
    if (after_step) after_step(now);
  }
  push_others_until(std::numeric_limits<Nanos>::max());
}

bool Rearming::update(Nanos now, bool alarmed) {
  if (last_alarm_ && std::abs(now - *last_alarm_) >= clear_time) last_alarm_.reset();
  const bool begins = alarmed && armed();
  if (alarmed) last_alarm_ = now;
  return begins;
}

}  // namespace truekeel::guard
