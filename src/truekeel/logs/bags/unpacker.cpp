#include "truekeel/logs/bags/unpacker.hpp"

#include <bzlib.h>
#include <lz4.h>
#include <lz4frame.h>
#include <zstd.h>

#include "truekeel/core/error.hpp"
#include "truekeel/logs/bags/bag.hpp"

namespace truekeel::logs::bags {

namespace {

/// What there is of the compressed block inside which an lz4 frame ends.
Bytes cut_lz4_block(Bytes frame) {
  constexpr std::uint32_t stored_flag = 1U << 31;
  constexpr char block_checksum_flag = 0x10;
  wire::Cursor cursor(frame);
  const Bytes header = cursor.take(LZ4F_headerSize(frame.data(), frame.size()));
  while (cursor.ok()) {
    const auto size = cursor.get<std::uint32_t>();
    if (size == 0) break;
    if (size < stored_flag && size > cursor.rest().size()) return cursor.rest();
    cursor.take(size % stored_flag + ((header[4] & block_checksum_flag) != 0 ? 4 : 0));
  }
  return {};
}

}  // namespace

Unpacker::Unpacker(Path path) : path_(std::move(path)) {
  LZ4F_dctx* context = nullptr;
  LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
  lz4_.reset(context, LZ4F_freeDecompressionContext);
}

std::optional<Bytes> Unpacker::unpack(std::string_view compression, Bytes packed,
                                      std::uint64_t size, bool cut) {
  check_size(path_, "a decompressed chunk", size);
  if (compression.empty() || compression == "none") {
    return cut || packed.size() == size ? std::optional(packed) : std::nullopt;
  }
  if (compression != "zstd" && compression != "lz4" && compression != "bz2") {
    throw InputError(path_.string() + ": is compressed with '" + printable(compression) +
                     "'; zstd, lz4 and bz2 can be read");
  }
  if (capacity_ <= size) {
    buffer_.reset();
    capacity_ = size + size / 8 + 1;
    buffer_ = std::make_unique_for_overwrite<char[]>(capacity_);
  }
  const Outcome outcome = compression == "zstd"  ? zstd(packed, size, cut)
                          : compression == "lz4" ? lz4(packed, size)
                                                 : bzip2(packed, size);
  if (outcome.failed || !(cut || (outcome.complete && outcome.size == size))) return std::nullopt;
  return Bytes(buffer_.get(), outcome.size);
}

std::optional<Bytes> Unpacker::unpack_frame(Bytes packed) {
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size == ZSTD_CONTENTSIZE_UNKNOWN || size == ZSTD_CONTENTSIZE_ERROR) return std::nullopt;
  return unpack("zstd", packed, size, false);
}

Unpacker::Outcome Unpacker::zstd(Bytes packed, std::size_t size, bool cut) {
  if (!zstd_) zstd_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!cut) {
    const std::size_t got =
        ZSTD_decompressDCtx(zstd_.get(), buffer_.get(), size, packed.data(), packed.size());
    return {got, true, ZSTD_isError(got) != 0};
  }
  ZSTD_DCtx_reset(zstd_.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer from{packed.data(), packed.size(), 0};
  ZSTD_outBuffer to{buffer_.get(), size, 0};
  const std::size_t status = ZSTD_decompressStream(zstd_.get(), &to, &from);
  return {to.pos, false, ZSTD_isError(status) != 0};
}

Unpacker::Outcome Unpacker::lz4(Bytes packed, std::size_t size) {
  LZ4F_resetDecompressionContext(lz4_.get());
  const LZ4F_decompressOptions_t options{.stableDst = 1};
  std::size_t used = packed.size();
  std::size_t got = size;
  const std::size_t pending =
      LZ4F_decompress(lz4_.get(), buffer_.get(), &got, packed.data(), &used, &options);
  if (pending == 0 || LZ4F_isError(pending) != 0) return {got, pending == 0, pending != 0};
  // ROS 1 puts a whole chunk in one block. Its start decodes unless it is cut just after a long
  // length.
  Bytes block = cut_lz4_block(packed);
  for (int tries = 0; tries < 64 && !block.empty(); ++tries, block.remove_suffix(1)) {
    const int more = LZ4_decompress_safe_partial_usingDict(
        block.data(), buffer_.get() + got, int(block.size()), int(size - got), int(size - got),
        buffer_.get(), int(got));
    if (more >= 0) return {got + more};
  }
  return {got};
}

Unpacker::Outcome Unpacker::bzip2(Bytes packed, std::size_t size) {
  bz_stream stream{};
  if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) throw std::bad_alloc();
  stream.next_in = const_cast<char*>(packed.data());
  stream.avail_in = static_cast<unsigned>(packed.size());
  stream.next_out = buffer_.get();
  stream.avail_out =
      static_cast<unsigned>(size + 1);  // With room to spare it reaches the end mark.
  const int status = BZ2_bzDecompress(&stream);
  BZ2_bzDecompressEnd(&stream);
  return {stream.total_out_lo32, status == BZ_STREAM_END, status < 0};
}

}  // namespace truekeel::logs::bags
