#include "truekeel/study/score_record.hpp"

#include <algorithm>
#include <functional>

#include "truekeel/guard/replay.hpp"

namespace truekeel::study {
namespace {

constexpr double block_seconds = 0.5;
constexpr auto clear_blocks =
    static_cast<std::size_t>(to_seconds(guard::Rearming::clear_time) / block_seconds);

}  // namespace

void ScoreRecord::add(double dt, double score, double roughness) {
  blocks_.resize(static_cast<std::size_t>(seconds_ / block_seconds) + 1);
  seconds_ += dt;
  if (score > blocks_.back().score) blocks_.back() = {score, roughness};
}

void ScoreRecord::append(const ScoreRecord& run) {
  blocks_.resize(blocks_.size() + clear_blocks);
  blocks_.insert(blocks_.end(), run.blocks_.begin(), run.blocks_.end());
  seconds_ += run.seconds_;
}

double ScoreRecord::mean_roughness() const {
  double sum = 0;
  for (const Block& block : blocks_) sum += block.roughness;
  return sum / std::max<double>(1, std::ranges::count_if(blocks_, &Block::scored));
}

double ScoreRecord::highest_roughness() const {
  return blocks_.empty() ? 0 : std::ranges::max(blocks_, {}, &Block::roughness).roughness;
}

std::vector<double> ScoreRecord::peaks(double per_roughness) const {
  const auto excess = [&](std::size_t i) {
    return blocks_[i].score - per_roughness * blocks_[i].roughness;
  };
  std::vector<double> found;
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    bool highest = blocks_[i].scored();
    for (std::size_t step = 1; highest && step <= clear_blocks; ++step) {
      highest = (step > i || excess(i - step) < excess(i)) &&
                (i + step >= blocks_.size() || excess(i + step) <= excess(i));
    }
    if (highest) found.push_back(excess(i));
  }
  std::ranges::sort(found, std::greater());
  return found;
}

std::vector<bool> ScoreRecord::alarms(const guard::Threshold& threshold) const {
  std::vector<bool> flags;
  flags.reserve(blocks_.size());
  for (const Block& block : blocks_) flags.push_back(block.score > threshold.at(block.roughness));
  return flags;
}

int ScoreRecord::stops_in(const std::vector<bool>& alarms) {
  guard::Rearming rearming;
  int stops = 0;
  for (std::size_t i = 0; i < alarms.size(); ++i) {
    stops += rearming.update(to_nanos(static_cast<double>(i) * block_seconds), alarms[i]) ? 1 : 0;
  }
  return stops;
}

}  // namespace truekeel::study
