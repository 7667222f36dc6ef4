#include "truekeel/study/training.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "truekeel/core/error.hpp"
#include "truekeel/files/checksum.hpp"
#include "truekeel/files/json.hpp"
#include "truekeel/study/descent.hpp"
#include "truekeel/study/examples.hpp"

namespace truekeel::study {
namespace {

constexpr double warm_up_share = 0.1;
constexpr double averaged_share = 0.02;

double one_cycle(int step, int steps) {
  const double done = (step - 0.5) / steps;
  if (done < warm_up_share) return done / warm_up_share;
  return (1 + std::cos(std::numbers::pi * (done - warm_up_share) / (1 - warm_up_share))) / 2;
}

struct Problem {
  const TrainingData& data;
  Value network;
  MakeLearner make_learner;
  ExampleShape shape;
  Tensors start;  ///< Ends with the scaling.
};

class Training {
 public:
  Training(const Problem& problem, const TrainingSettings& settings, const TrainingOptions& options,
           int threads)
      : problem_(problem),
        settings_(settings),
        options_(options),
        examples_(problem.data, problem.shape, nn::Scaling(problem.start)),
        descent_(problem.make_learner, problem.start, settings.batch, threads),
        batch_(settings.batch) {
    if (options.on_checkpoint || options.resume) fingerprint_ = fingerprint();
    if (options.resume) restore(*options.resume);
  }

  Trained<Tensors> run(const Context& context) {
    while (step_ < settings_.steps && !should_stop()) {
      try {
        context.progress("Training", static_cast<double>(step_) / settings_.steps);
      } catch (const Cancelled&) {
        save();
        throw;
      }
      take_step();
      if (checks_by(step_) > checks_by(step_ - 1)) check();
    }
    Tensors tensors = best_;
    tensors.insert(tensors.end(), problem_.start.end() - 2, problem_.start.end());
    return {tensors, curve_, *best_point(), step_ < settings_.steps};
  }

 private:
  std::int64_t checks_by(std::int64_t step) const {
    return step * settings_.checks / settings_.steps;
  }

  std::vector<LossPoint>::const_iterator best_point() const {
    return std::ranges::min_element(curve_, {}, &LossPoint::validation);
  }

  bool should_stop() const {
    if (curve_.empty() || curve_.back().step != step_) return false;
    return curve_.end() - best_point() > settings_.patience ||
           (options_.is_hopeless && options_.is_hopeless(curve_));
  }

  // Each step has its own random numbers, so a checkpoint needs to hold none.
  void take_step() {
    Random random(options_.seed, "step " + std::to_string(++step_));
    for (nn::Example& example : batch_) example = examples_.draw(random);
    const double averaged_steps = std::clamp<double>(averaged_share * settings_.steps, 1, step_);
    const double rate = settings_.learning_rate * one_cycle(step_, settings_.steps);
    loss_since_check_ += descent_.step(batch_, {step_, rate, 1 / averaged_steps, random.bits()});
  }

  void check() {
    const int steps = step_ - (curve_.empty() ? 0 : curve_.back().step);
    const LossPoint point{step_, loss_since_check_ / steps, descent_.loss(examples_.validation())};
    if (!std::isfinite(point.training + point.validation)) {
      throw Diverged("training diverged: lower its learning_rate");
    }
    loss_since_check_ = 0;
    curve_.push_back(point);
    if (best_point()->step == step_) best_ = descent_.average();
    save();
  }

  std::string fingerprint() const {
    files::Checksum sum;
    sum.add(files::json_text(problem_.network)).add(files::json_text(to_value(settings_)));
    sum.add(std::to_string(options_.seed)).add(std::to_string(problem_.data.training.size()));
    for (const Tensor& tensor : problem_.start) sum.add(tensor.values);
    for (const auto* runs : {&problem_.data.training, &problem_.data.validation}) {
      for (const SampleRun& run : *runs) sum.add(run.values).add(run.labels).add(run.weights);
    }
    return sum.text();
  }

  void save() const {
    if (!options_.on_checkpoint) return;
    Value curve = Value::list();
    for (const LossPoint& point : curve_) {
      curve.push(Value::list(std::vector<Value>{point.step, point.training, point.validation}));
    }
    const Value progress =
        Value::table({{"step", step_}, {"loss_since_check", loss_since_check_}, {"curve", curve}});
    files::TensorFile file{
        descent_.state(),
        {{"fingerprint", fingerprint_}, {"progress", files::json_text(progress)}}};
    append_with_prefix(file.tensors, "best.", best_);
    options_.on_checkpoint(file);
  }

  void restore(const files::TensorFile& file) {
    const auto stated = file.metadata.find("fingerprint");
    if (stated == file.metadata.end() || !file.metadata.contains("progress")) {
      throw InputError("the file to resume from is not a training checkpoint");
    }
    if (stated->second != fingerprint_) {
      throw InputError("the checkpoint was made with other data, settings or seed");
    }
    const Value progress = files::parse_json(file.metadata.at("progress"), "checkpoint");
    step_ = static_cast<int>(progress.at("step").as_integer());
    loss_since_check_ = progress.at("loss_since_check").as_number();
    for (const Value& point : progress.at("curve").items()) {
      curve_.push_back({static_cast<int>(point.at("0").as_integer()), point.at("1").as_number(),
                        point.at("2").as_number()});
    }
    descent_.restore(file.tensors, problem_.data.channels);
    best_ = under_prefix(file.tensors, "best.");
  }

  const Problem& problem_;
  TrainingSettings settings_;
  const TrainingOptions& options_;
  Examples examples_;
  Descent descent_;
  std::vector<nn::Example> batch_;
  std::string fingerprint_;
  int step_ = 0;
  double loss_since_check_ = 0;
  std::vector<LossPoint> curve_;
  Tensors best_;
};

template <class Model, class Settings>
Tensors starting_tensors(const TrainingData& data, const Settings& network,
                         const TrainingOptions& options) {
  if (options.start) {
    const Model model(network, *options.start, "starting weights");
    if (model.channels() == data.channels) return model.tensors();
    throw InputError("the starting weights have " + std::to_string(model.channels()) +
                     " channels, and the data " + std::to_string(data.channels));
  }
  Tensors tensors = Model::random(network, data.channels, options.seed).tensors();
  std::ranges::copy(scaling_of(data), tensors.end() - 2);
  return tensors;
}

template <class Model, class Settings>
Trained<Model> train(const TrainingData& data, const Settings& network, const ExampleShape& shape,
                     const TrainingSettings& settings, const TrainingOptions& options,
                     const Context& context) {
  validate(settings);
  check_data(data, shape.labelled);
  const Problem problem{data, to_value(network),
                        [&](int rows) { return nn::make_learner(network, data.channels, rows); },
                        shape, starting_tensors<Model>(data, network, options)};
  const Trained<Tensors> result =
      Training(problem, settings, options, context.threads()).run(context);
  return {Model(network, result.model), result.curve, result.best, result.stopped_early};
}

}  // namespace

void TrainingSettings::declare(Fields& f) {
  f.integer("steps", steps, "", {1, most_steps}, "Batches to train on");
  f.integer("batch", batch, "", {1, 1024}, "Examples in each batch");
  f.number("learning_rate", learning_rate, "", {1e-6, 0.1}, "Adam's rate at the cycle's peak");
  f.integer("checks", checks, "", {1, 1000}, "How many times to validate, evenly spaced");
  f.integer("patience", patience, "checks", {1, 1000},
            "Stop after this many checks with no better validation loss");
}

Trained<nn::Model> train_forecaster(const TrainingData& data, const nn::NetworkSettings& network,
                                    const TrainingSettings& settings,
                                    const TrainingOptions& options, const Context& context) {
  validate(network);
  return train<nn::Model>(data, network, {network.window + network.horizon, false}, settings,
                          options, context);
}

Trained<nn::ClassifierModel> train_classifier(const TrainingData& data,
                                              const nn::ClassifierSettings& network,
                                              const TrainingSettings& settings,
                                              const TrainingOptions& options,
                                              const Context& context) {
  validate(network);
  return train<nn::ClassifierModel>(data, network, {network.window(), true}, settings, options,
                                    context);
}

}  // namespace truekeel::study
