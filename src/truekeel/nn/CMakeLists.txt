find_package(hwy 1.0.3 REQUIRED)
truekeel_library(nn PUBLIC truekeel::core PRIVATE hwy::hwy)

# Unoptimised vector code is a hundred times slower, which no debug or sanitizer build can afford.
set_source_files_properties(kernels.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
