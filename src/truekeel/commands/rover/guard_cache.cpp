#include "truekeel/commands/rover/guard_cache.hpp"

#include <cstdlib>
#include <mutex>

#include "truekeel/core/version.hpp"
#include "truekeel/files/checksum.hpp"
#include "truekeel/files/toml.hpp"

namespace truekeel {
/// Written by the build.
const char* guard_sources_digest();
}  // namespace truekeel

namespace truekeel::commands {
namespace {

files::Path cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return files::Path(value != nullptr ? value : "");
  };
  const files::Path chosen = variable("XDG_CACHE_HOME");
  return (chosen.is_absolute() ? chosen : variable("HOME") / ".cache") / "truekeel";
}

}  // namespace

files::Path cached_guard(const sim::rover::Scenario& scenario, const study::RoverRecipe& recipe,
                         const study::Context& context) {
  sim::rover::Scenario site = scenario.on(sim::rover::CourseKind::nominal);
  site.rover = site.rover_on_site();
  site.gravity = {};
  files::Checksum key;
  key.add(version).add(std::string_view(guard_sources_digest()));
  key.add(files::toml_text(to_value(site))).add(files::toml_text(to_value(recipe)));
  const files::Path path = cache_folder() / ("guard-" + key.text() + ".safetensors");

  static std::mutex one_training_at_a_time;
  const std::scoped_lock lock(one_training_at_a_time);
  if (std::filesystem::exists(path)) return path;
  context.warn("training this rover's guard in simulation, once; it is kept as " + path.string());
  const study::RoverLessons lessons = study::record_lessons(site, recipe, context);
  guard::save_model(path, *study::calibrated(study::teach_guard(lessons, recipe, context),
                                             lessons.without_near_misses(), recipe, context));
  return path;
}

}  // namespace truekeel::commands
