find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
set(TRUEKEEL_PYTHON_DESTINATION ${Python_SITEARCH} CACHE STRING "Where the package is installed")

# The package is put together in the build folder, from which it can be imported.
set(package ${CMAKE_CURRENT_BINARY_DIR}/truekeel)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
get_target_property(runtime _native LINK_LIBRARIES)
list(FILTER runtime INCLUDE REGEX ^nanobind)
target_compile_options(${runtime} PRIVATE -w)
target_link_libraries(_native PRIVATE truekeel::commands)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS truekeel/*.py)
foreach(module IN LISTS modules)
  configure_file(${module} ${package}/ COPYONLY)
endforeach()
nanobind_add_stub(_native_stub MODULE _native OUTPUT ${package}/_native.pyi PYTHON_PATH ${package}
                  MARKER_FILE ${package}/py.typed DEPENDS _native)
add_custom_command(OUTPUT ${package}/_commands.py
                   COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/write_commands.py ${package}
                   DEPENDS _native write_commands.py)
add_custom_target(python_package ALL DEPENDS ${package}/_commands.py _native_stub)

install(TARGETS _native DESTINATION ${TRUEKEEL_PYTHON_DESTINATION}/truekeel COMPONENT python)
install(FILES ${modules} ${package}/_commands.py ${package}/_native.pyi ${package}/py.typed
        DESTINATION ${TRUEKEEL_PYTHON_DESTINATION}/truekeel COMPONENT python)
if(SKBUILD)
  install(SCRIPT ${PROJECT_SOURCE_DIR}/packaging/unpin_libraries.cmake COMPONENT python)
endif()
