#include "truekeel/logs/text/pairing.hpp"

namespace truekeel::logs::text {

void Pairing::emit(const Sample& leader, const Vec3& follower) {
  const Vec3& gyro = gyro_leads_ ? leader.value : follower;
  const Vec3& accel = gyro_leads_ ? follower : leader.value;
  imu_.push(leader.stamp, {gyro.x(), gyro.y(), gyro.z(), accel.x(), accel.y(), accel.z()});
}

void Pairing::push(bool is_gyro, Nanos stamp, const Vec3& value) {
  constexpr std::size_t most_waiting = 65536;
  if (is_gyro == gyro_leads_) {
    if (std::exchange(last_lead_, stamp) == stamp) return imu_.count_duplicate();
    if (follower_ && follower_->stamp == stamp) return emit({stamp, value}, follower_->value);
    waiting_.push_back({stamp, value});
    if (waiting_.size() <= most_waiting) return;
    waiting_.pop_front();
    ++unpaired_;
    return;
  }
  if (follower_ && follower_->stamp == stamp) return;
  for (const Sample& leader : waiting_) {
    if (leader.stamp == stamp) {
      emit(leader, value);
    } else if (follower_ && follower_->stamp <= leader.stamp && leader.stamp < stamp &&
               stamp - follower_->stamp <= longest_step_) {
      const double share = static_cast<double>(leader.stamp - follower_->stamp) /
                           static_cast<double>(stamp - follower_->stamp);
      emit(leader, follower_->value + share * (value - follower_->value));
    } else {
      ++unpaired_;
    }
  }
  waiting_.clear();
  follower_ = {stamp, value};
}

}  // namespace truekeel::logs::text
