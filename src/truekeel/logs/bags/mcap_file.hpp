#pragma once

#include <limits>
#include <map>

#include "truekeel/logs/bags/bag.hpp"

namespace truekeel::logs::bags {

/// Writes MCAP under the ros2 profile: zstd chunks with checksums, indexes and a summary.
class McapFile {
 public:
  explicit McapFile(const Path& path, std::size_t chunk_size = std::size_t{1} << 20);

  /// `definition` is the type's message definition, followed by those it uses.
  std::uint16_t add_channel(std::string_view topic, std::string_view type,
                            std::string_view definition);
  void write(std::uint16_t channel, Nanos stamp, Bytes cdr);
  void commit();

 private:
  struct Span {
    Nanos first = std::numeric_limits<Nanos>::max();
    Nanos last = 0;
    void add(Nanos stamp);
  };

  void put(Bytes bytes);
  void finish_chunk();
  std::string statistics() const;

  files::WholeFile file_;
  std::size_t chunk_size_;
  std::uint64_t offset_ = 0;
  std::uint32_t crc_ = 0;  ///< Of the section being written.

  std::map<std::string, std::uint16_t, std::less<>> schema_ids_;
  std::string schemas_, channels_, chunk_indexes_;  ///< Records for the summary.
  std::map<std::uint16_t, std::uint64_t> counts_;   ///< Messages by channel.
  std::uint32_t chunks_ = 0;
  Span file_span_;

  std::string chunk_;
  std::map<std::uint16_t, std::string> message_indexes_;
  Span chunk_span_;
};

}  // namespace truekeel::logs::bags
