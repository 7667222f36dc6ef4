truekeel_library(commands PUBLIC truekeel::study truekeel::report truekeel::live)

# A cached guard is good only for the code that made it.
set(digest ${CMAKE_CURRENT_BINARY_DIR}/guard_sources_digest.cpp)
set(script ${PROJECT_SOURCE_DIR}/cmake/digest.cmake)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     ../core/*pp ../guard/*pp ../nn/*pp ../nn/*.inc ../sim/rover/*pp ../study/*pp)
add_custom_command(
  OUTPUT ${digest}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${sources}" -DNAME=guard_sources_digest -DOUT=${digest} -P ${script}
  DEPENDS ${sources} ${script}
  VERBATIM)
target_sources(truekeel_commands PRIVATE ${digest})
