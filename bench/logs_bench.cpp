// logs_bench LOG: the least CPU seconds that streaming its IMU takes.
// logs_bench CODEC[+crc] CHUNK...: the same for loading and decompressing these chunks, and for the
// checksum that MCAP keeps beside each.
#include <bzlib.h>
#include <libdeflate.h>
#include <lz4frame.h>
#include <malloc.h>
#include <zstd.h>

#include <iostream>

#include "truekeel/logs/log.hpp"

namespace {

using namespace truekeel;

double least_cpu_s(const std::function<void()>& work) {
  double least = HUGE_VAL;
  double total = 0;
  for (int repeat = 0; repeat < 3 || total < 0.4; ++repeat) {
    const double start = thread_cpu_seconds();
    work();
    const double spent = thread_cpu_seconds() - start;
    least = std::min(least, spent);
    total += spent;
  }
  return least;
}

double decompression_s(std::string_view codec, std::span<char*> paths) {
  std::string out(std::size_t{8} << 20, '\0');
  ZSTD_DCtx* zstd = ZSTD_createDCtx();
  LZ4F_dctx* lz4 = nullptr;
  LZ4F_createDecompressionContext(&lz4, LZ4F_VERSION);
  const auto decompress = [&](std::string chunk) -> std::size_t {
    std::size_t used = chunk.size();
    std::size_t size = out.size();
    if (codec.starts_with("zstd"))
      return ZSTD_decompressDCtx(zstd, out.data(), size, chunk.data(), used);
    if (codec.starts_with("lz4"))
      return LZ4F_decompress(lz4, out.data(), &size, chunk.data(), &used, nullptr) == 0 ? size : 0;
    auto room = static_cast<unsigned>(size);
    const int status = BZ2_bzBuffToBuffDecompress(out.data(), &room, chunk.data(), used, 0, 0);
    return status == BZ_OK ? room : 0;
  };
  return least_cpu_s([&] {
    for (const char* path : paths) {
      const std::size_t size = decompress(files::read_file(path));
      if (size == 0 || size > out.size()) throw std::runtime_error("a chunk is damaged");
      if (codec.ends_with("+crc")) libdeflate_crc32(0, out.data(), size);
    }
  });
}

}  // namespace

int main(int argc, char** argv) {
  // Bare decompression reuses its buffer, so the reader too keeps its pages from repeat to repeat.
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  if (argc > 2) {
    std::cout << decompression_s(argv[1], {argv + 2, argv + argc});
    return 0;
  }
  const logs::Wanted wanted{{"imu"}};
  std::cout << least_cpu_s([&] {
    logs::read_blocks(logs::find_log(argv[1], {}, wanted), {}, wanted, [](const Trace&) {});
  });
}
