// logs_bench LOG: the least CPU seconds that streaming its IMU takes.
// logs_bench CODEC CHUNK...: the same for loading and decompressing these chunks.
#include <bzlib.h>
#include <lz4frame.h>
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
  const auto decompress = [&](const char* path) {
    std::string chunk = files::read_file(path);
    std::size_t used = chunk.size();
    std::size_t size = out.size();
    if (codec == "zstd")
      return ZSTD_isError(ZSTD_decompressDCtx(zstd, out.data(), size, chunk.data(), used)) == 0;
    if (codec == "lz4")
      return LZ4F_decompress(lz4, out.data(), &size, chunk.data(), &used, nullptr) == 0;
    auto room = static_cast<unsigned>(size);
    return BZ2_bzBuffToBuffDecompress(out.data(), &room, chunk.data(), used, 0, 0) == BZ_OK;
  };
  return least_cpu_s([&] {
    if (!std::ranges::all_of(paths, decompress)) throw std::runtime_error("a chunk is damaged");
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2) {
    std::cout << decompression_s(argv[1], {argv + 2, argv + argc});
    return 0;
  }
  const logs::Wanted wanted{{"imu"}};
  std::cout << least_cpu_s([&] {
    logs::read_blocks(logs::find_log(argv[1], {}, wanted), {}, wanted, [](const Trace&) {});
  });
}
