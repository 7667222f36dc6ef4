#pragma once

#include <functional>
#include <string>

#include "truekeel/core/time.hpp"
#include "truekeel/logs/input.hpp"

// The three containers of ROS messages, read in the order in which they were written.
namespace truekeel::logs::bags {

struct Topic {
  std::string name;
  std::string type;      ///< As the bag spells it.
  std::string encoding;  ///< "cdr", "ros1" or another.
};

using Handler = std::function<void(Nanos log_time, Bytes message)>;

struct Visitor {
  /// Called before a topic's messages, perhaps more than once. An empty handler skips them.
  std::function<Handler(const Topic&)> subscribe;
  std::function<void(const std::string&)> warn;
  bool topics_only = false;  ///< Stop after the index, if the bag has one.
};

inline constexpr Bytes mcap_magic = "\x89MCAP0\r\n";
inline constexpr Bytes ros1_magic = "#ROSBAG V2.0\n";
inline constexpr Bytes db3_magic = "SQLite format 3";

inline constexpr std::size_t most_topics = 65536;

// Each gives what is intact and warns of the rest. They throw InputError past a limit.
void read_mcap(const Path& path, const Visitor& visitor);
void read_ros1(const Path& path, const Visitor& visitor);
void read_db3(const Path& path, const Visitor& visitor);

/// Whichever of the three the file is.
void read_bag(const Path& path, const Visitor& visitor);

/// Throws InputError if `size` is over `largest_record`.
void check_size(const Path& path, std::string_view what, std::uint64_t size);
/// Throws InputError if `count` has reached `most_topics`.
void check_topic_count(const Path& path, std::size_t count);
std::string cut_warning(const Path& path, std::uint64_t offset);
std::string lost_chunks_warning(const Path& path);
std::string damage_warning(const Path& path, std::uint64_t offset, std::string_view fault);

}  // namespace truekeel::logs::bags
