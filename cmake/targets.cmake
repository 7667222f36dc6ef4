# Parsing Eigen, GoogleTest and the standard library would otherwise be half of the build.
function(truekeel_precompile_headers name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE Eigen3::Eigen)
  target_precompile_headers(${name} PRIVATE <algorithm> <deque> <filesystem> <functional> <map>
                            <memory> <optional> <span> <variant> <Eigen/Geometry> ${ARGN})
endfunction()

function(truekeel_reuse_headers target headers)
  if(TRUEKEEL_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()

# truekeel_library(NAME [PUBLIC ...] [PRIVATE ...]): this folder's sources as truekeel::NAME.
function(truekeel_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(truekeel_${name} STATIC ${sources})
  add_library(truekeel::${name} ALIAS truekeel_${name})
  set_target_properties(truekeel_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(truekeel_${name} ${ARGN})
  truekeel_reuse_headers(truekeel_${name} library_headers)
endfunction()
