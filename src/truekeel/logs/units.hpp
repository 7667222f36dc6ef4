#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truekeel::logs {

struct Unit {
  std::string_view name;
  std::string_view si;         ///< The SI unit of the same quantity.
  double scale;                ///< To SI.
  std::string_view spellings;  ///< Each as `words` would join it, with spaces around.
};

/// Lower-case runs of letters and digits. The signs for degree, micro and squared are spelled out.
std::vector<std::string> words(std::string_view text);

/// Whether `list`, which starts and ends with a space, has this word.
bool is_listed(std::string_view word, std::string_view list);

/// The unit of the quantity `si` that is spelled so, or of any if `si` is empty. Null if none is.
const Unit* find_unit(std::string_view spelling, std::string_view si = {});

/// The unit that --units gives for the quantity `si`, or null. Throws InputError for any item that
/// is not a unit.
const Unit* stated_unit(const std::vector<std::string>& units, std::string_view si);

/// The same as a factor to SI, which is 1 if none is stated.
double stated_scale(const std::vector<std::string>& units, std::string_view si);

}  // namespace truekeel::logs
