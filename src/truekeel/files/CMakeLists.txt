find_package(nlohmann_json 3.11 REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE toml++/toml.h REQUIRED)
truekeel_library(files PUBLIC truekeel::core PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(truekeel_files SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE})

file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/presets/*/*.toml)
truekeel_embed(truekeel_files presets.cpp.in ${presets})
