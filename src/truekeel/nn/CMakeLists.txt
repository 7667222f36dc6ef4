find_package(hwy 1.0.3 REQUIRED)
truekeel_library(nn PUBLIC truekeel::core PRIVATE hwy::hwy)

# Unoptimised vector code is a hundred times slower, which no debug or sanitizer build can afford.
# GCC's check for use after return moves locals to a stack that is not aligned for AVX-512.
set_source_files_properties(kernels.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "-O2;$<$<CXX_COMPILER_ID:GNU>:--param=asan-use-after-return=0>")
