find_package(tinyxml2 REQUIRED)
truekeel_library(urdf PUBLIC truekeel::marine PRIVATE truekeel::files tinyxml2::tinyxml2)
# tinyxml2 defines a macro that the precompiled header was not built with.
set_target_properties(truekeel_urdf PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
