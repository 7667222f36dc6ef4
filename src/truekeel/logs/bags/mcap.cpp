#include <libdeflate.h>

#include <map>
#include <vector>

#include "truekeel/core/error.hpp"
#include "truekeel/logs/bags/bag.hpp"
#include "truekeel/logs/bags/mcap_records.hpp"
#include "truekeel/logs/bags/unpacker.hpp"

namespace truekeel::logs::bags {
namespace {

using std::uint16_t, std::uint32_t, std::uint64_t;
using wire::Cursor;

uint32_t crc_of(Bytes bytes, uint32_t so_far = 0) {
  return libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

class McapReader {
 public:
  McapReader(const Path& path, const Visitor& visitor)
      : path_(path), visitor_(visitor), unpacker_(path) {}

  void read() {
    if (read_summary() && visitor_.topics_only) return;
    Input input = Input::open(path_);
    input.skip(mcap_magic.size());
    uint64_t offset = 0;
    do {
      offset = input.offset();
    } while (read_record(input));
    if (!finished_) visitor_.warn(cut_warning(path_, offset));
    // No checksum covers the opcode of a chunk, so a damaged one is passed over as unknown.
    if (finished_ && chunks_ < stated_chunks_) visitor_.warn(lost_chunks_warning(path_));
    if (undeclared_) visitor_.warn(path_.string() + ": messages whose topic is lost are left out");
  }

 private:
  /// The summary repeats the channels, so they survive the loss of the chunk that declared them.
  bool read_summary() {
    constexpr uint64_t tail_size = record_prefix_size + footer_body_size + mcap_magic.size();
    Input end = Input::open(path_);
    if (end.size() < tail_size) return false;
    end.skip(end.size() - tail_size);
    Cursor footer(end.take(tail_size));
    const bool is_footer =
        footer.get<Op>() == Op::footer && footer.get<uint64_t>() == footer_body_size;
    const auto start = footer.get<uint64_t>();
    footer.take(8);
    const auto crc = footer.get<uint32_t>();
    if (!is_footer || footer.rest() != mcap_magic || start == 0 || start > end.size() - tail_size ||
        end.size() - start > largest_summary) {
      return false;
    }
    Input input = Input::open(path_);
    input.skip(start);
    const Bytes summary = input.take(end.size() - start - sizeof crc - mcap_magic.size());
    if (crc != 0 && crc != crc_of(summary)) return false;
    in_summary_ = true;
    read_records(summary);
    in_summary_ = false;
    return !handlers_.empty();
  }

  bool read_record(Input& input) {
    const uint64_t offset = input.offset();
    Cursor prefix(input.take(record_prefix_size));
    const auto op = prefix.get<Op>();
    const auto size = prefix.get<uint64_t>();
    if (!prefix.ok() || op == Op::none) return false;
    if (op == Op::footer) {
      finished_ = input.skip(size) && input.take(mcap_magic.size()) == mcap_magic;
      return false;
    }
    const bool parsed = op == Op::schema || op == Op::channel || op == Op::chunk ||
                        op == Op::data_end || (op == Op::message && !is_skipped(input.peek(2)));
    if (!parsed) return input.skip(size);
    check_size(path_, "a record", size);
    const Bytes body = input.take(size);
    if (op == Op::chunk) read_chunk(body, size, offset);
    if (body.size() < size) return false;
    if (op == Op::data_end) check_data(offset, Cursor(body).get<uint32_t>());
    unchecked_ = unchecked_ || op == Op::message;
    return take(op, body);
  }

  bool is_skipped(Bytes message) const {
    const auto id = Cursor(message).get<uint16_t>();
    return id < handlers_.size() && handlers_[id] && !*handlers_[id];
  }

  void read_chunk(Bytes body, uint64_t body_size, uint64_t offset) {
    ++chunks_;
    Cursor chunk(body);
    chunk.take(16);
    const auto size = chunk.get<uint64_t>();
    const auto crc = chunk.get<uint32_t>();
    const Bytes compression = chunk.counted<uint32_t>();
    const auto packed_size = chunk.get<uint64_t>();
    // Only a chunk whose two lengths agree that it runs past the end is excused its checksum.
    const bool cut =
        body.size() < body_size && packed_size == body_size - (body.size() - chunk.rest().size());
    const auto records =
        chunk.ok() ? unpacker_.unpack(compression, chunk.rest().substr(0, packed_size), size, cut)
                   : std::nullopt;
    if (cut) {
      if (records) read_records(*records);
    } else if (records && crc != 0 && crc != crc_of(*records)) {
      visitor_.warn(damage_warning(path_, offset, "fails its checksum"));
    } else if (!records || !read_records(*records)) {
      if (body.size() == body_size) visitor_.warn(damage_warning(path_, offset, "is damaged"));
    }
    unchecked_ = unchecked_ || crc == 0;
  }

  bool read_records(Bytes records) {
    for (Cursor cursor(records); !cursor.rest().empty();) {
      const auto op = cursor.get<Op>();
      const Bytes body = cursor.counted<uint64_t>();
      if (!cursor.ok() || op == Op::none || !take(op, body)) return false;
    }
    return true;
  }

  bool take(Op op, Bytes body) {
    Cursor record(body);
    const auto id = record.get<uint16_t>();
    if (op == Op::message && !in_summary_) {
      record.take(4);
      const auto log_time = record.get<Nanos>();
      record.take(8);
      if (!record.ok()) return false;
      if (id >= handlers_.size() || !handlers_[id]) {
        undeclared_ = true;
      } else if (*handlers_[id]) {
        (*handlers_[id])(log_time, record.rest());
      }
    } else if (op == Op::statistics && in_summary_) {
      stated_chunks_ = Cursor(body.substr(std::min<std::size_t>(22, body.size()))).get<uint32_t>();
    } else if (op == Op::schema) {
      types_[id] = printable(record.counted<uint32_t>());
    } else if (op == Op::channel) {
      return declare_channel(id, record);
    }
    return true;
  }

  bool declare_channel(uint16_t id, Cursor& record) {
    const auto schema = record.get<uint16_t>();
    const Bytes name = record.counted<uint32_t>();
    const Bytes encoding = record.counted<uint32_t>();
    if (!record.ok()) return false;
    if (schema != 0 && !types_.contains(schema)) return true;
    if (id >= handlers_.size()) handlers_.resize(id + 1);
    if (!handlers_[id]) {
      handlers_[id] = visitor_.subscribe({printable(name), types_[schema], printable(encoding)});
    }
    return true;
  }

  /// Where no chunk's checksum covered a message, the whole section's must.
  void check_data(uint64_t end, uint32_t stated) {
    if (stated == 0 || !unchecked_ || visitor_.topics_only || std::exchange(data_checked_, true))
      return;
    Input input = Input::open(path_);
    uint32_t crc = 0;
    for (uint64_t done = 0; done < end; done += block_size) {
      crc = crc_of(input.take(std::min(block_size, end - done)), crc);
    }
    if (crc == stated) return;
    throw InputError(
        path_.string() +
        ": fails the checksum over all its data, which cannot tell where the damage is");
  }

  static constexpr uint64_t block_size = 1 << 16;
  static constexpr uint64_t largest_summary = 32 << 20;

  const Path& path_;
  const Visitor& visitor_;
  Unpacker unpacker_;
  std::map<uint16_t, std::string> types_;
  std::vector<std::optional<Handler>> handlers_;  ///< By channel.
  uint32_t chunks_ = 0;
  uint32_t stated_chunks_ = 0;
  bool in_summary_ = false;
  bool finished_ = false;
  bool undeclared_ = false;
  bool unchecked_ = false;
  bool data_checked_ = false;
};

}  // namespace

void read_mcap(const Path& path, const Visitor& visitor) { McapReader(path, visitor).read(); }

}  // namespace truekeel::logs::bags
