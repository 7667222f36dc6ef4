#pragma once

#include "truekeel/core/fields.hpp"

namespace truekeel::commands {

/// What `train --set` may change.
std::vector<FieldInfo> train_settings();

}  // namespace truekeel::commands
