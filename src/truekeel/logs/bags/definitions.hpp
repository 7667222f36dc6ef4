#pragma once

#include <string>
#include <string_view>

namespace truekeel::logs::bags {

/// The fields of a standard ROS 2 type that we write, then those of every type it uses.
std::string definition_of(std::string_view type);

}  // namespace truekeel::logs::bags
