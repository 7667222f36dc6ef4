# Found by hand: Cyclone's own package file pulls in iceoryx and a system include folder that
# another toolchain, such as conda's, must not see. Only its dds/ folders are linked in.
find_path(CYCLONE_INCLUDE dds/dds.h)
find_path(CYCLONE_FEATURES dds/features.h PATH_SUFFIXES ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
find_library(CYCLONE_LIBRARY ddsc PATH_SUFFIXES ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
find_program(CYCLONE_IDLC idlc)
if(NOT (CYCLONE_INCLUDE AND CYCLONE_LIBRARY AND CYCLONE_IDLC))
  message(STATUS "No truekeel-ros2: it needs cyclonedds-dev and cyclonedds-tools")
  return()
endif()

# Without type information, peers match by name alone, as ROS 2 does. The linter needs the header
# before anything is built, so it is made while configuring.
set(idl ${CMAKE_CURRENT_SOURCE_DIR}/messages.idl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${idl})
if(${idl} IS_NEWER_THAN ${CMAKE_CURRENT_BINARY_DIR}/messages.h)
  execute_process(COMMAND ${CYCLONE_IDLC} -t ${idl} WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                  COMMAND_ERROR_IS_FATAL ANY)
endif()

add_executable(truekeel-ros2 main.cpp node.cpp dds.cpp options.cpp ${CMAKE_CURRENT_BINARY_DIR}/messages.c)
target_include_directories(truekeel-ros2 SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
foreach(folder CYCLONE_INCLUDE CYCLONE_FEATURES)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${${folder}}/dds ${CMAKE_CURRENT_BINARY_DIR}/${folder}/dds SYMBOLIC)
  target_include_directories(truekeel-ros2 SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endforeach()
target_link_libraries(truekeel-ros2 PRIVATE truekeel::live truekeel::terminal ${CYCLONE_LIBRARY})
target_link_options(truekeel-ros2 PRIVATE LINKER:--allow-shlib-undefined)
# The system's library folder must not come before the toolchain's own C++ runtime.
set_target_properties(truekeel-ros2 PROPERTIES SKIP_BUILD_RPATH ON)
install(TARGETS truekeel-ros2 COMPONENT ros2)
