find_package(fmt REQUIRED)
truekeel_library(report PUBLIC truekeel::core PRIVATE truekeel::files fmt::fmt)

list(TRANSFORM CMAKE_PREFIX_PATH APPEND /lib/python3*/site-packages/plotly/package_data OUTPUT_VARIABLE patterns)
file(GLOB plotly_folders "" ${patterns})
find_file(TRUEKEEL_PLOTLY_JS plotly.min.js HINTS ${plotly_folders} REQUIRED)
truekeel_embed(truekeel_report plotly.cpp.in ${TRUEKEEL_PLOTLY_JS})

file(GLOB assets CONFIGURE_DEPENDS assets/*)
truekeel_embed(truekeel_report assets.cpp.in ${assets})
