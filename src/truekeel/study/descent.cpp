#include "truekeel/study/descent.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace truekeel::study {
namespace {

// What the gradient needs of a shard this size still fits the second-level cache.
constexpr int usual_shard = 16;
// Shards are dealt into piles, each worked through by one thread into its own gradient.
constexpr int most_piles = 16;

constexpr double first_decay = 0.9;
constexpr double second_decay = 0.99;
constexpr double epsilon = 1e-8;
constexpr double longest_gradient = 1;

int parts(int count, int size) { return (count + size - 1) / size; }
int piles(int count, int shard) { return std::min(most_piles, parts(count, shard)); }

std::vector<std::unique_ptr<nn::Learner>> learners(const MakeLearner& make, int rows, int count) {
  std::vector<std::unique_ptr<nn::Learner>> made(count);
  for (auto& learner : made) learner = make(rows);
  return made;
}

nn::View as_row(nn::Floats& values) { return {values.data(), 1, static_cast<int>(values.size())}; }

}  // namespace

Descent::Descent(const MakeLearner& make, const Tensors& start, int batch, int threads)
    : rows_(parts(batch, parts(batch, usual_shard))),
      learners_(learners(make, rows_, std::min(threads, piles(batch, rows_)))),
      weights_(layout(), layout().pack(start)),
      moments_{nn::Floats(layout().size()), nn::Floats(layout().size()), weights_.values()},
      gradients_(piles(batch, rows_), moments_.first),
      crew_(static_cast<int>(learners_.size())) {}

double Descent::over_shards(
    std::span<const nn::Example> examples,
    const std::function<double(int, std::span<const nn::Example>, nn::Learner&)>& work) {
  const int count = static_cast<int>(examples.size());
  std::vector<double> sums(piles(count, rows_));
  crew_.run(static_cast<int>(sums.size()), [&](int pile, int member) {
    for (int shard = pile; shard * rows_ < count; shard += most_piles) {
      const int first = shard * rows_;
      sums[pile] +=
          work(shard, examples.subspan(first, std::min(rows_, count - first)), *learners_[member]);
    }
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / count;
}

double Descent::step(std::span<const nn::Example> batch, const Step& step) {
  weights_.transpose();
  const double loss = over_shards(batch, [&](int shard, auto examples, nn::Learner& learner) {
    Random dropout(step.dropout_seed + shard);
    const double sum = learner.loss(weights_, examples, &dropout);
    if (shard < most_piles) std::ranges::fill(gradients_[shard], 0.0F);
    learner.add_gradient(weights_, gradients_[shard % most_piles]);
    return sum;
  });

  const nn::Kernels& kernels = weights_.kernels();
  nn::Floats& sum = gradients_.front();
  for (nn::Floats& other : std::span(gradients_).subspan(1))
    kernels.add(as_row(other), as_row(sum));
  const double norm = std::sqrt(kernels.squared_norm(sum));
  const double unbias = std::sqrt(1 - std::pow(second_decay, step.number));
  const nn::AdamStep adam{
      static_cast<float>(1 / std::max(static_cast<double>(batch.size()), norm / longest_gradient)),
      static_cast<float>(first_decay),
      static_cast<float>(second_decay),
      static_cast<float>(step.rate * unbias / (1 - std::pow(first_decay, step.number))),
      static_cast<float>(epsilon * unbias),
      static_cast<float>(step.average_gain)};
  if (std::isfinite(norm)) kernels.adam(adam, sum, moments_, weights_.values());
  return loss;
}

double Descent::loss(std::span<const nn::Example> examples) {
  const nn::Weights average(layout(), moments_.average);
  return over_shards(examples, [&](int, auto shard, nn::Learner& learner) {
    return learner.loss(average, shard, nullptr);
  });
}

Tensors Descent::state() const {
  Tensors state;
  append_with_prefix(state, "weights.", layout().unpack(weights_.values()));
  append_with_prefix(state, "first.", layout().unpack(moments_.first));
  append_with_prefix(state, "second.", layout().unpack(moments_.second));
  append_with_prefix(state, "average.", average());
  return state;
}

void Descent::restore(const Tensors& state, int channels) {
  const auto part = [&](std::string_view prefix) {
    return layout().pack(layout().checked(under_prefix(state, prefix), channels, "checkpoint"));
  };
  weights_.values() = part("weights.");
  moments_ = {part("first."), part("second."), part("average.")};
}

}  // namespace truekeel::study
