#pragma once

#include <functional>
#include <memory>
#include <string>

#include "truekeel/guard/guard.hpp"
#include "truekeel/pilot/controller.hpp"

// A program's own controllers and detectors. Once added, every command takes their names after
// `with`. Adding a name again replaces it.
namespace truekeel::commands {

using MakeDetector = std::function<std::unique_ptr<guard::Detector>()>;

/// These two throw InputError for a built-in name, one that could be taken for a file, or a
/// threshold that is not finite.
void add_controller(const std::string& name, pilot::MakeController make);
void add_detector(const std::string& name, MakeDetector make, double threshold);
void forget_plug_ins();

/// Empty unless `name` was added.
pilot::MakeController plugged_controller(const std::string& name);

bool is_plugged_detector(const std::string& name);

/// A guard that acts on `with`: one of the model's detectors, or one that was added.
guard::Guard make_guard(std::shared_ptr<const guard::Model> model, const std::string& with);

}  // namespace truekeel::commands
