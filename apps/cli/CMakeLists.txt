add_executable(truekeel main.cpp)
target_link_libraries(truekeel PRIVATE truekeel::commands truekeel::terminal)
install(TARGETS truekeel COMPONENT programs)
