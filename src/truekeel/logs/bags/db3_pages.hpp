#pragma once

#include "truekeel/logs/bags/bag.hpp"

// SQLite refuses a database that is cut off, since the tree above its rows is incomplete. A bag is
// only appended to, so its leaf pages can be read one after another without that tree.
namespace truekeel::logs::bags {

struct Db3Rows {
  std::function<void(std::int64_t id, const Topic&)> topic;
  std::function<void(std::int64_t id, std::int64_t topic_id, Nanos log_time, Bytes message)>
      message;
};

/// Whether the file is uncompressed and has all the pages that its header counts.
bool has_all_pages(const Path& path);

/// A message too long for one page is given cut short. Returns whether all pages were there.
bool scan_pages(const Path& path, const Db3Rows& rows);

}  // namespace truekeel::logs::bags
