add_executable(truekeel-ardusub main.cpp)
target_link_libraries(truekeel-ardusub PRIVATE truekeel::live truekeel::terminal truekeel::urdf)
install(TARGETS truekeel-ardusub COMPONENT ardusub)
