# A project of its own, built against the installed package.
cmake_minimum_required(VERSION 3.25)
project(truekeel_examples CXX)

find_package(truekeel REQUIRED)

add_executable(guard_loop guard_loop.cpp)
target_link_libraries(guard_loop PRIVATE truekeel::guard)

add_executable(pilot_loop pilot_loop.cpp)
target_link_libraries(pilot_loop PRIVATE truekeel::pilot truekeel::files)

# ROCK finds libraries through pkg-config.
find_package(PkgConfig REQUIRED)
pkg_check_modules(truekeel_pc REQUIRED IMPORTED_TARGET truekeel)
add_executable(rock_task_test rock/Task.cpp rock/task_test.cpp)
target_compile_features(rock_task_test PRIVATE cxx_std_20)
target_include_directories(rock_task_test PRIVATE rock/stand_ins)
target_link_libraries(rock_task_test PRIVATE PkgConfig::truekeel_pc)
