#include "truekeel/logs/bags/mcap_file.hpp"

#include <libdeflate.h>
#include <zstd.h>

#include "truekeel/core/version.hpp"
#include "truekeel/logs/bags/mcap_records.hpp"

namespace truekeel::logs::bags {
namespace {

using std::uint16_t, std::uint32_t, std::uint64_t;

/// Bytes with no length before them.
struct Raw {
  Bytes bytes;
};

template <class T>
void append_field(std::string& out, const T& value) {
  if constexpr (std::is_same_v<T, Raw>) {
    out += value.bytes;
  } else if constexpr (std::is_convertible_v<T, Bytes>) {
    wire::append(out, static_cast<uint32_t>(Bytes(value).size()));
    out += value;
  } else {
    wire::append(out, value);
  }
}

std::string packed(const auto&... fields) {
  std::string out;
  (append_field(out, fields), ...);
  return out;
}

std::string record(Op op, const auto&... fields) {
  const std::string body = packed(fields...);
  return packed(op, uint64_t{body.size()}, Raw{body});
}

}  // namespace

void McapFile::Span::add(Nanos stamp) {
  first = std::min(first, stamp);
  last = std::max(last, stamp);
}

McapFile::McapFile(const Path& path, std::size_t chunk_size)
    : file_(path), chunk_size_(chunk_size) {
  put(mcap_magic);
  put(record(Op::header, "ros2", "truekeel " + std::string(version)));
}

void McapFile::put(Bytes bytes) {
  file_.write(bytes);
  offset_ += bytes.size();
  crc_ = libdeflate_crc32(crc_, bytes.data(), bytes.size());
}

uint16_t McapFile::add_channel(std::string_view topic, std::string_view type,
                               std::string_view definition) {
  if (counts_.size() + 1 == most_topics) throw std::length_error("too many topics for MCAP");
  const auto [schema, is_new] = schema_ids_.try_emplace(std::string(type), schema_ids_.size() + 1);
  if (is_new) {
    const std::string declared = record(Op::schema, schema->second, type, "ros2msg", definition);
    schemas_ += declared;
    chunk_ += declared;
  }
  const auto id = static_cast<uint16_t>(counts_.size() + 1);  // rosbags skips channel 0.
  counts_[id] = 0;
  const std::string declared =
      record(Op::channel, id, schema->second, topic, "cdr", packed("offered_qos_profiles", ""));
  channels_ += declared;
  chunk_ += declared;
  return id;
}

void McapFile::write(uint16_t channel, Nanos stamp, Bytes cdr) {
  message_indexes_[channel] += packed(stamp, uint64_t{chunk_.size()});
  chunk_ += record(Op::message, channel, static_cast<uint32_t>(counts_[channel]++), stamp, stamp,
                   Raw{cdr});
  chunk_span_.add(stamp);
  file_span_.add(stamp);
  if (chunk_.size() >= chunk_size_) finish_chunk();
}

void McapFile::finish_chunk() {
  std::string zipped(ZSTD_compressBound(chunk_.size()), '\0');
  zipped.resize(ZSTD_compress(zipped.data(), zipped.size(), chunk_.data(), chunk_.size(), 1));
  const std::string span = packed(std::min(chunk_span_.first, chunk_span_.last), chunk_span_.last);
  const uint64_t size = chunk_.size();
  const uint64_t start = offset_;
  put(record(Op::chunk, Raw{span}, size, libdeflate_crc32(0, chunk_.data(), size), "zstd",
             uint64_t{zipped.size()}, Raw{zipped}));
  const uint64_t end = offset_;
  std::string index_offsets;
  for (const auto& [channel, entries] : message_indexes_) {
    index_offsets += packed(channel, offset_);
    put(record(Op::message_index, channel, entries));
  }
  chunk_indexes_ += record(Op::chunk_index, Raw{span}, start, end - start, index_offsets,
                           offset_ - end, "zstd", uint64_t{zipped.size()}, size);
  ++chunks_;
  chunk_.clear();
  message_indexes_.clear();
  chunk_span_ = {};
}

std::string McapFile::statistics() const {
  std::string by_channel;
  uint64_t messages = 0;
  for (const auto& [id, count] : counts_) {
    by_channel += packed(id, count);
    messages += count;
  }
  const uint32_t attachments = 0, metadata = 0;
  return record(Op::statistics, messages, static_cast<uint16_t>(schema_ids_.size()),
                static_cast<uint32_t>(counts_.size()), attachments, metadata, chunks_,
                std::min(file_span_.first, file_span_.last), file_span_.last, by_channel);
}

void McapFile::commit() {
  if (!chunk_.empty()) finish_chunk();
  put(record(Op::data_end, crc_));
  crc_ = 0;
  const uint64_t summary_start = offset_;
  std::string group_offsets;
  for (const std::string& group : {schemas_, channels_, statistics(), chunk_indexes_}) {
    if (group.empty()) continue;
    group_offsets += record(Op::summary_offset, group[0], offset_, uint64_t{group.size()});
    put(group);
  }
  const uint64_t offsets_start = offset_;
  put(group_offsets);
  put(packed(Op::footer, footer_body_size, summary_start, offsets_start));
  put(packed(crc_, Raw{mcap_magic}));
  file_.commit();
}

}  // namespace truekeel::logs::bags
