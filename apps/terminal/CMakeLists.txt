find_package(CLI11 2.1 REQUIRED)
truekeel_library(terminal PUBLIC truekeel::files PRIVATE CLI11::CLI11)
target_include_directories(truekeel_terminal PUBLIC ${PROJECT_SOURCE_DIR}/apps)
