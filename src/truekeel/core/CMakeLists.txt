truekeel_library(core PUBLIC Eigen3::Eigen)
target_compile_features(truekeel_core PUBLIC cxx_std_20)
target_include_directories(truekeel_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
