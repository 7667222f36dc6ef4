truekeel_library(commands PUBLIC truekeel::study truekeel::report $<TARGET_NAME_IF_EXISTS:truekeel::live>)

# NAME_command.cpp defines NAME_command(), and likewise for simulators and tasks.
foreach(kind command simulator task)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_${kind}.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM function)
    string(APPEND ${kind}_declarations "${kind}_type ${function}();\n")
    string(APPEND ${kind}_rows "${function}(), ")
  endforeach()
endforeach()
configure_file(tables.cpp.in tables.cpp @ONLY)
target_sources(truekeel_commands PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/tables.cpp)
