#include <sqlite3.h>

#include <map>
#include <optional>

#include "truekeel/logs/bags/db3_pages.hpp"

namespace truekeel::logs::bags {
namespace {

using std::int64_t;

class Database {
 public:
  explicit Database(const Path& path) : path_(path) {
    std::string uri = "file://";
    for (const char c : absolute(path).string()) {
      uri += c == '%' ? "%25" : c == '?' ? "%3F" : c == '#' ? "%23" : std::string(1, c);
    }
    // Immutable leaves no files beside the bag, but would miss rows in a write-ahead log.
    if (!has_log(path)) uri += "?immutable=1";
    sqlite3* handle = nullptr;
    sqlite3_open_v2(uri.c_str(), &handle,
                    SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(handle);
    // A file from elsewhere must not run queries of its own.
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, largest_record);
    each_row("PRAGMA cache_size = 16", [](sqlite3_stmt*) {});
  }

  /// False if the rows could not all be read.
  bool each_row(const std::string& query, const std::function<void(sqlite3_stmt*)>& take) {
    sqlite3_stmt* prepared = nullptr;
    int status = sqlite3_prepare_v2(handle_.get(), query.c_str(), -1, &prepared, nullptr);
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> row(prepared, sqlite3_finalize);
    if (status != SQLITE_OK) return false;
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) take(prepared);
    if (status == SQLITE_TOOBIG) check_size(path_, "a message", largest_record + 1);
    return status == SQLITE_DONE;
  }

 private:
  static bool has_log(const Path& path) {
    std::error_code absent;
    return std::filesystem::file_size(path.string() + "-wal", absent) > 0 && !absent;
  }

  const Path& path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

Bytes bytes_in(sqlite3_stmt* row, int column) {
  const void* data = sqlite3_column_blob(row, column);
  return {static_cast<const char*>(data),
          static_cast<std::size_t>(sqlite3_column_bytes(row, column))};
}

class Db3Reader {
 public:
  Db3Reader(const Path& path, const Visitor& visitor) : path_(path), visitor_(visitor) {}

  void read() {
    const bool queried = has_all_pages(path_);
    if (queried && query()) return;
    // A bag compressed as a whole is beyond SQLite too, but has lost nothing.
    const bool whole = scan_pages(path_, {std::bind_front(&Db3Reader::topic, this),
                                          std::bind_front(&Db3Reader::message, this)});
    if (queried || !whole) {
      visitor_.warn(path_.string() + ": is cut off, damaged or not a bag; the intact part is read");
    }
  }

 private:
  bool query() {
    Database database(path_);
    const bool has_topics = database.each_row(
        "SELECT id, name, type, serialization_format FROM topics", [&](sqlite3_stmt* row) {
          topic(sqlite3_column_int64(row, 0),
                {printable(bytes_in(row, 1)), printable(bytes_in(row, 2)),
                 printable(bytes_in(row, 3))});
        });
    if (!has_topics || visitor_.topics_only) return has_topics;
    std::string ids;
    for (const auto& [id, handler] : handlers_) {
      if (handler) ids += (ids.empty() ? "" : ",") + std::to_string(id);
    }
    return database.each_row(
        "SELECT id, topic_id, timestamp, data FROM messages NOT INDEXED WHERE topic_id IN (" + ids +
            ")",
        [&](sqlite3_stmt* row) {
          message(sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                  sqlite3_column_int64(row, 2), bytes_in(row, 3));
        });
  }

  void topic(int64_t id, const Topic& found) {
    check_topic_count(path_, handlers_.size());
    if (!handlers_.contains(id)) handlers_[id] = visitor_.subscribe(found);
  }

  void message(int64_t id, int64_t topic_id, Nanos log_time, Bytes data) {
    if (last_id_ && id <= *last_id_) return;  // Read before the damage, or left on a freed page.
    last_id_ = id;
    const auto found = handlers_.find(topic_id);
    if (found != handlers_.end() && found->second) found->second(log_time, data);
  }

  const Path& path_;
  const Visitor& visitor_;
  std::map<int64_t, Handler> handlers_;
  std::optional<int64_t> last_id_;
};

}  // namespace

void read_db3(const Path& path, const Visitor& visitor) { Db3Reader(path, visitor).read(); }

}  // namespace truekeel::logs::bags
