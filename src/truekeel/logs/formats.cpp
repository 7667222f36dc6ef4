#include "truekeel/logs/formats.hpp"

namespace truekeel::logs {
namespace {

constexpr auto all = std::to_array<Format>({
    {"text", " csv tsv txt dat log ", " topic columns units rate ", [](Bytes) { return true; },
     text_offers, read_text, nullptr},
});

}  // namespace

std::span<const Format> formats() { return all; }

const Format& format_of(const Path& path) {
  Input input = Input::open(path);
  const Bytes start = input.peek(4096).substr(0, 4096);
  return *std::ranges::find_if(all, [&](const Format& format) { return format.recognises(start); });
}

}  // namespace truekeel::logs
