#include "truekeel/logs/bags/bag.hpp"

#include "truekeel/core/error.hpp"

namespace truekeel::logs::bags {

void read_bag(const Path& path, const Visitor& visitor) {
  const std::string start(Input::open(path).take(16));
  if (start.starts_with(mcap_magic)) return read_mcap(path, visitor);
  if (start.starts_with(ros1_magic)) return read_ros1(path, visitor);
  if (start.starts_with(db3_magic)) return read_db3(path, visitor);
  visitor.warn(cut_warning(path, 0));  // The last part of a recording may be empty.
}

void check_size(const Path& path, std::string_view what, std::uint64_t size) {
  if (size <= largest_record) return;
  throw InputError(path.string() + ": " + std::string(what) + " of " + std::to_string(size) +
                   " bytes is over the limit of 256 MiB");
}

void check_topic_count(const Path& path, std::size_t count) {
  if (count < most_topics) return;
  throw InputError(path.string() + ": a bag may hold at most " + std::to_string(most_topics) +
                   " topics");
}

std::string cut_warning(const Path& path, std::uint64_t offset) {
  return path.string() + ": is cut off or damaged after byte " + std::to_string(offset) +
         "; the intact part is read";
}

std::string lost_chunks_warning(const Path& path) {
  return path.string() + ": holds fewer chunks than its index counts; the intact part is read";
}

std::string damage_warning(const Path& path, std::uint64_t offset, std::string_view fault) {
  return path.string() + ": the chunk at byte " + std::to_string(offset) + " " +
         std::string(fault) + "; what cannot be trusted in it is left out";
}

}  // namespace truekeel::logs::bags
