#include <cmath>

#include "networks.hpp"
#include "support/support.hpp"

namespace truekeel::nn {
namespace {

using test::refuses;

TEST(Model, TheDefaultGruHasTheSizeThatItsEquationsGive) {
  const int encoder = 3 * 64 * (6 + 64 + 2);
  const int decoder = 3 * 64 * (64 + 64 + 2);
  EXPECT_EQ(Model::random({}, 6, 0).parameter_count(), encoder + decoder + 6 * (64 + 1));
}

TEST(Model, AnImportReadsTheArchitectureOffTheTensorsInAnyOrder) {
  for (NetworkSettings settings : awkward_networks()) {
    if (settings.architecture == Architecture::conv_bi_lstm) settings.kernel = 2;
    const Model model = Model::random(settings, 4, 1);
    const Tensors unscaled(model.tensors().rbegin() + 2, model.tensors().rend());
    const Model imported =
        Model::imported({.window = settings.window, .horizon = settings.horizon}, unscaled, "file");
    EXPECT_EQ(imported.settings(), settings) << label(settings);
    EXPECT_EQ(imported.tensors(), model.tensors());
  }
}

TEST(Model, RefusesTensorsByName) {
  const NetworkSettings settings{.units = 4};
  const auto with = [&](const std::function<void(Tensors&)>& change) {
    return [=] {
      Tensors tensors = Model::random(settings, 6, 0).tensors();
      change(tensors);
      Model(settings, tensors, "file");
    };
  };
  EXPECT_TRUE(refuses(with([](Tensors& all) { all.erase(all.begin() + 1); }),
                      {"file", "encoder.bias_ih_l0", "missing"}));
  EXPECT_TRUE(refuses(with([](Tensors& all) { all[0].shape = {6, 12}; }),
                      {"encoder.weight_ih_l0", "[12, 6], not [6, 12]"}));
  EXPECT_TRUE(refuses(with([](Tensors& all) { all[2].values[3] = NAN; }), {"weight_hh", "finite"}));
  EXPECT_TRUE(refuses(with([](Tensors& all) { all[2].values[3] = 1e30F; }), {"a million"}));
  EXPECT_TRUE(refuses(with([](Tensors& all) { all.push_back({"norm.weight", {1}, {1}}); }),
                      {"norm.weight", "no part"}));
  EXPECT_TRUE(refuses(with([](Tensors& all) { all.back().values[0] = 0; }), {"positive"}));
  EXPECT_TRUE(refuses(with([](Tensors& all) { all.pop_back(); }), {"deviation", "missing"}));
}

TEST(Model, RefusesAKernelThatCannotApply) {
  EXPECT_TRUE(refuses([] { Model::random({.kernel = 5}, 6, 0); }, {"kernel", "conv-bi-lstm"}));
  EXPECT_TRUE(refuses([] { Model::random({Architecture::conv_bi_lstm, 2}, 6, 0); }, {"window"}));
}

}  // namespace
}  // namespace truekeel::nn
