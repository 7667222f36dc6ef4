#include "rig.hpp"
#include "truekeel/files/safetensors.hpp"
#include "truekeel/guard/replay.hpp"

namespace truekeel::guard {
namespace {

Model full_model() {
  Model model = test_model();
  model.mount = {0.1, -0.2, 3};
  model.forecaster = nn::Model::random({.units = 8}, 6, 1);
  model.precision = nn::Precision::int8;
  model.classifiers.emplace("other", nn::ClassifierModel::random({}, 3, 2));
  model.thresholds.push_back({"forecast", 0.3, 0.01, 0.5});
  return model;
}

TEST(GuardFile, HoldsEverything) {
  const test::Scratch scratch;
  const Model model = full_model();
  save_model(scratch.path("guard"), model);
  const auto loaded = load_model(scratch.path("guard"));
  EXPECT_EQ(to_value(*loaded), to_value(model));
  EXPECT_EQ(loaded->forecaster->tensors(), model.forecaster->tensors());
  EXPECT_EQ(loaded->classifiers.at("other").tensors(), model.classifiers.at("other").tensors());
  EXPECT_TRUE(test::refuses([&] { Guard(loaded, "marginn"); }, {"marginn", "combined, margin"}));
}

TEST(GuardFile, IsRefusedWhenDamagedForeignOrNewer) {
  const test::Scratch scratch;
  const std::string path = scratch.path("guard");
  save_model(path, full_model());
  const files::TensorFile good = files::read_safetensors(path);
  const auto load = [&] { load_model(path); };

  std::string bytes = files::read_file(path);
  bytes[bytes.find("0.3") + 2] = '9';
  scratch.write("guard", bytes);
  EXPECT_TRUE(test::refuses(load, {path, "checksum"}));

  files::write_safetensors(path, {good.tensors});
  EXPECT_TRUE(test::refuses(load, {path, "not a guard"}));

  files::TensorFile newer = good;
  newer.metadata["format_version"] = "2";
  files::write_safetensors(path, newer);
  EXPECT_TRUE(test::refuses(load, {path, "later truekeel"}));
}

TEST(Forecast, ScoresFromTheThirtiethSampleOnTheChosenChannel) {
  Model model = full_model();
  model.mount.setZero();
  Rig rig(model, "forecast");
  nn::Residual direct(*model.forecaster, model.precision);
  int ticks = 0;
  rig.guard.on_tick = [&](const Guard& guard) {
    std::array<float, 6> row{};
    std::ranges::copy(guard.observation().imu.row(), row.begin());
    direct.push(row);
    const double score = guard.watches()[0].score.value;
    EXPECT_TRUE(++ticks < 30 ? std::isnan(score) : score == direct.error()[2]);
  };
  rig.run(held(0), 0.5);
  EXPECT_EQ(ticks, 50);
}

TEST(Rearming, WaitsForFiveClearSeconds) {
  Rearming rearming;
  std::vector<double> stops;
  for (const double alarm : {1.0, 1.01, 5.9, 10.8, 15.8, 16.0}) {
    if (rearming.update(to_nanos(alarm), true)) stops.push_back(alarm);
  }
  EXPECT_EQ(stops, (std::vector{1.0, 15.8}));
}

}  // namespace
}  // namespace truekeel::guard
