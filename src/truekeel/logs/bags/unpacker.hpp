#pragma once

#include <memory>
#include <optional>

#include "truekeel/logs/input.hpp"

struct ZSTD_DCtx_s;
struct LZ4F_dctx_s;

namespace truekeel::logs::bags {

/// Decompresses chunks into one buffer. Results are valid until the next call.
class Unpacker {
 public:
  explicit Unpacker(Path path);

  /// Exactly `size` bytes, or nothing if the data is damaged. If `cut`, as many as can be had.
  /// Throws InputError for a size over the limit, or an unknown `compression`.
  std::optional<Bytes> unpack(std::string_view compression, Bytes packed, std::uint64_t size,
                              bool cut);

  /// A zstd frame that states its own size.
  std::optional<Bytes> unpack_frame(Bytes packed);

 private:
  struct Outcome {
    std::size_t size = 0;
    bool complete = false;
    bool failed = false;
  };

  Outcome zstd(Bytes packed, std::size_t size, bool cut);
  Outcome lz4(Bytes packed, std::size_t size);
  Outcome bzip2(Bytes packed, std::size_t size);

  Path path_;
  std::shared_ptr<ZSTD_DCtx_s> zstd_;
  std::shared_ptr<LZ4F_dctx_s> lz4_;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
};

}  // namespace truekeel::logs::bags
