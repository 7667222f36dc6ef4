#include <map>

#include "truekeel/core/error.hpp"
#include "truekeel/logs/bags/bag.hpp"
#include "truekeel/logs/bags/unpacker.hpp"

namespace truekeel::logs::bags {
namespace {

using std::uint32_t, std::uint64_t;
using wire::Cursor;

enum class Kind : std::uint8_t {
  none = 0,
  message = 2,
  bag = 3,
  index = 4,
  chunk = 5,
  chunk_info = 6,
  connection = 7
};

/// A header is a list of "name=value". Empty if the name is absent.
Bytes field(Bytes header, Bytes name_and_sign) {
  for (Cursor cursor(header); !cursor.rest().empty();) {
    const Bytes entry = cursor.counted<uint32_t>();
    if (entry.starts_with(name_and_sign)) return entry.substr(name_and_sign.size());
  }
  return {};
}

template <class T>
T number(Bytes header, Bytes name_and_sign) {
  return Cursor(field(header, name_and_sign)).get<T>();
}

Nanos load_time(const char* at) {
  return wire::load<uint32_t>(at) * nanos_per_second + wire::load<uint32_t>(at + 4);
}

/// Of a message's header that holds "op", "conn" and "time" alone.
constexpr std::size_t usual_header_size = 38;

/// The fields that every message has, found in one pass.
struct MessageHeader {
  explicit MessageHeader(Bytes header) {
    for (Cursor cursor(header); !cursor.rest().empty();) {
      const Bytes entry = cursor.counted<uint32_t>();
      if (entry.size() == 4 && entry.starts_with("op=")) kind = wire::load<Kind>(&entry[3]);
      if (entry.size() == 9 && entry.starts_with("conn="))
        connection = wire::load<uint32_t>(&entry[5]);
      ends_with_time = entry.size() == 13 && entry.starts_with("time=");
      if (ends_with_time) time = load_time(&entry[5]);
    }
  }

  std::optional<Kind> kind;
  std::optional<uint32_t> connection;
  Nanos time = 0;
  bool ends_with_time = false;
};

class Ros1Reader {
 public:
  Ros1Reader(const Path& path, const Visitor& visitor)
      : path_(path), visitor_(visitor), unpacker_(path) {}

  void read() {
    Input input = Input::open(path_);
    input.skip(ros1_magic.size());
    if (!read_record(input, Kind::bag)) return visitor_.warn(cut_warning(path_, 0));
    if (read_index() && visitor_.topics_only) return;
    uint64_t offset = 0;
    do {
      offset = input.offset();
    } while (read_record(input));
    // The recorder writes the index, and then its position, when it closes the bag.
    if (index_position_ == 0 || chunks_indexed_ < chunk_count_ || input.offset() > offset) {
      visitor_.warn(cut_warning(path_, offset));
    } else if (chunks_read_ < chunk_count_) {
      visitor_.warn(lost_chunks_warning(path_));
    }
    if (undeclared_) visitor_.warn(path_.string() + ": messages whose topic is lost are left out");
  }

 private:
  bool read_index() {
    Input input = Input::open(path_);
    if (index_position_ == 0 || index_position_ >= input.size()) return false;
    input.skip(index_position_);
    while (handlers_.size() < connection_count_ && read_record(input, Kind::connection)) {
    }
    return handlers_.size() == connection_count_;
  }

  bool read_record(Input& input, std::optional<Kind> expected = std::nullopt) {
    const uint64_t offset = input.offset();
    const auto header_size = Cursor(input.take(4)).get<uint32_t>();
    if (header_size == 0 || header_size > longest_line) return false;
    const std::string header(input.take(header_size));
    Cursor prefix(input.take(4));
    const auto size = prefix.get<uint32_t>();
    const auto kind = number<Kind>(header, "op=");
    if (!prefix.ok() || kind < Kind::message || kind > Kind::connection ||
        kind != expected.value_or(kind))
      return false;
    if (expected == Kind::bag) read_bag_header(header);
    if (kind != Kind::chunk && kind != Kind::message && kind != Kind::connection) {
      if (!input.skip(size)) return false;
      chunks_indexed_ += kind == Kind::chunk_info ? 1 : 0;
      return true;
    }
    check_size(path_, "a record", size);
    if (kind == Kind::chunk) return read_chunk(input, header, size, offset);
    const Bytes data = input.take(size);
    return data.size() == size && take(header, data);
  }

  void read_bag_header(Bytes header) {
    if (!field(header, "encryptor=").empty() &&
        field(header, "encryptor=") != "rosbag/NoEncryptor") {
      throw InputError(path_.string() + ": is encrypted; run rosbag decrypt first");
    }
    index_position_ = number<uint64_t>(header, "index_pos=");
    connection_count_ = number<uint32_t>(header, "conn_count=");
    chunk_count_ = number<uint32_t>(header, "chunk_count=");
  }

  bool read_chunk(Input& input, Bytes header, uint32_t packed_size, uint64_t offset) {
    constexpr uint32_t largest_open_chunk = 32 << 20;
    ++chunks_read_;
    const Bytes compression = field(header, "compression=");
    // The chunk that was being written has no sizes yet, and runs to the end of the file.
    const bool open = packed_size == 0 && index_position_ == 0 && compression != "none";
    const Bytes packed = input.take(open ? largest_open_chunk : packed_size);
    const bool cut = open || packed.size() < packed_size;
    const auto records = unpacker_.unpack(
        compression, packed, open ? largest_open_chunk : number<uint32_t>(header, "size="), cut);
    if ((!records || !read_records(*records)) && !cut) {
      visitor_.warn(damage_warning(path_, offset, "is damaged or fails its checksum"));
    }
    return !cut;
  }

  bool read_records(Bytes records) {
    for (Cursor cursor(records); !cursor.rest().empty();) {
      const char* const start = cursor.rest().data();
      const Bytes header = cursor.counted<uint32_t>();
      const Bytes data = cursor.counted<uint32_t>();
      if (!cursor.ok() || !take(header, data)) return false;
      if (last_handler_ != nullptr) cursor.take(take_alike(start, data.size(), cursor.rest()));
    }
    return true;
  }

  /// Messages come in runs of one size, whose headers differ only in the time at their end. Takes
  /// those that are like the record at `first`, and returns how many bytes they fill.
  std::size_t take_alike(const char* first, std::size_t size, Bytes records) const {
    constexpr std::size_t time_at = 4 + usual_header_size - 8;
    constexpr std::size_t data_at = 4 + usual_header_size + 4;
    const Handler& handler = *last_handler_;
    std::size_t taken = 0;
    for (; records.size() - taken >= data_at + size; taken += data_at + size) {
      const char* const record = records.data() + taken;
      if (std::memcmp(record, first, time_at) != 0) break;
      if (wire::load<uint32_t>(record + data_at - 4) != size) break;
      if (handler) handler(load_time(record + time_at), Bytes(record + data_at, size));
    }
    return taken;
  }

  bool take(Bytes header, Bytes data) {
    last_handler_ = nullptr;
    const auto [kind, connection, time, ends_with_time] = MessageHeader(header);
    if (!connection || (kind != Kind::message && kind != Kind::connection)) return false;
    const auto found = handlers_.find(*connection);
    if (found != handlers_.end()) {
      if (kind != Kind::message) return true;
      if (ends_with_time && header.size() == usual_header_size) last_handler_ = &found->second;
      if (found->second) found->second(time, data);
    } else if (kind == Kind::message) {
      undeclared_ = true;
    } else {
      check_topic_count(path_, handlers_.size());
      handlers_[*connection] = visitor_.subscribe(
          {printable(field(header, "topic=")), printable(field(data, "type=")), "ros1"});
    }
    return true;
  }

  const Path& path_;
  const Visitor& visitor_;
  Unpacker unpacker_;
  std::map<uint32_t, Handler> handlers_;   ///< By connection.
  const Handler* last_handler_ = nullptr;  ///< If the last record was a message of the usual form.
  uint64_t index_position_ = 0;
  uint32_t connection_count_ = 0;
  uint32_t chunk_count_ = 0;
  uint32_t chunks_indexed_ = 0;
  uint32_t chunks_read_ = 0;
  bool undeclared_ = false;
};

}  // namespace

void read_ros1(const Path& path, const Visitor& visitor) { Ros1Reader(path, visitor).read(); }

}  // namespace truekeel::logs::bags
