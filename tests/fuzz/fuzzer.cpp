// libFuzzer's entry points. PARSER names the target, SCRATCH a folder for its input file, and
// CPU_SECONDS how long to run: libFuzzer's own limit is in wall time, which a busy machine wastes.
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>

#include "../logs/samples.hpp"

namespace {

namespace samples = truekeel::logs::samples;

const std::string parser = std::getenv("PARSER");
const std::filesystem::path scratch = std::getenv("SCRATCH");
const std::clock_t cpu_limit = std::stol(std::getenv("CPU_SECONDS")) * CLOCKS_PER_SEC;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  const std::filesystem::path corpus = (*argv)[1];
  int count = 0;
  for (const samples::Sample& seed : samples::seeds()) {
    if (seed.parser != parser) continue;
    std::ofstream(corpus / ("seed" + std::to_string(count++)), std::ios::binary) << seed.bytes;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  samples::exercise(parser, {data, size}, scratch / parser);
  if (std::clock() > cpu_limit) std::raise(SIGUSR1);  // libFuzzer's request to finish.
  return 0;
}
