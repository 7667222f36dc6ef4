find_package(fmt REQUIRED)
truekeel_library(report PUBLIC truekeel::core PRIVATE truekeel::files fmt::fmt)

if(NOT TRUEKEEL_PLOTLY_JS)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import importlib.resources as r; print(r.files('plotly'), end='')"
    OUTPUT_VARIABLE plotly_package COMMAND_ERROR_IS_FATAL ANY)
  set(TRUEKEEL_PLOTLY_JS ${plotly_package}/package_data/plotly.min.js CACHE FILEPATH "plotly.min.js")
endif()
truekeel_embed(truekeel_report plotly.cpp.in ${TRUEKEEL_PLOTLY_JS})

file(GLOB assets CONFIGURE_DEPENDS assets/*)
truekeel_embed(truekeel_report assets.cpp.in ${assets})
