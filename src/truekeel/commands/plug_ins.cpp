#include "truekeel/commands/plug_ins.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::commands {
namespace {

template <class Entry>
class Registry {
 public:
  void add(const std::string& name, Entry entry, const std::vector<std::string>& built_in) {
    if (name.empty() || files::names_file(name) || std::ranges::count(built_in, name) > 0) {
      throw InputError("'" + name + "' must have no dot or slash, and be none of " +
                       join(built_in));
    }
    exchange(name, std::make_shared<Entry>(std::move(entry)));
  }

  std::shared_ptr<const Entry> find(const std::string& name) const {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : found->second;
  }

  void clear() {
    std::map<std::string, std::shared_ptr<const Entry>> old;
    const std::scoped_lock lock(mutex_);
    old.swap(entries_);
  }

 private:
  // Copying or destroying a Python callable takes the GIL, so neither may happen under the lock.
  void exchange(const std::string& name, std::shared_ptr<const Entry> entry) {
    const std::scoped_lock lock(mutex_);
    entries_[name].swap(entry);
  }

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Entry>> entries_;
};

struct PluggedDetector {
  MakeDetector make;
  double threshold;
};

Registry<pilot::MakeController> controllers;
Registry<PluggedDetector> detectors;

}  // namespace

void add_controller(const std::string& name, pilot::MakeController make) {
  controllers.add(name, std::move(make), names_of(pilot::all_controllers()));
}

void add_detector(const std::string& name, MakeDetector make, double threshold) {
  if (!std::isfinite(threshold)) throw InputError("the threshold of '" + name + "' must be finite");
  std::vector<std::string> built_in = names_of(guard::detector_kinds());
  built_in.insert(built_in.end(), {"combined", "none"});
  detectors.add(name, {std::move(make), threshold}, built_in);
}

void forget_plug_ins() {
  controllers.clear();
  detectors.clear();
}

pilot::MakeController plugged_controller(const std::string& name) {
  const auto plugged = controllers.find(name);
  return plugged ? *plugged : nullptr;
}

bool is_plugged_detector(const std::string& name) { return detectors.find(name) != nullptr; }

guard::Guard make_guard(std::shared_ptr<const guard::Model> model, const std::string& with) {
  const auto plugged = detectors.find(with);
  guard::Guard made(std::move(model), plugged ? "none" : with);
  if (plugged) made.add(plugged->make(), {.detector = with, .base = plugged->threshold});
  return made;
}

}  // namespace truekeel::commands
