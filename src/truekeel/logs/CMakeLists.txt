truekeel_library(logs PUBLIC truekeel::files truekeel::guard truekeel::wire)

# Debian 12 has no CMake packages for most of these.
foreach(library zstd lz4 bz2 sqlite3 deflate)
  find_library(TRUEKEEL_${library}_LIBRARY ${library} REQUIRED)
  target_link_libraries(truekeel_logs PRIVATE ${TRUEKEEL_${library}_LIBRARY})
endforeach()
foreach(header zstd.h lz4frame.h bzlib.h sqlite3.h libdeflate.h fast_float/fast_float.h)
  cmake_path(GET header STEM name)
  find_path(TRUEKEEL_${name}_INCLUDE ${header} REQUIRED)
  target_include_directories(truekeel_logs SYSTEM PRIVATE ${TRUEKEEL_${name}_INCLUDE})
endforeach()
