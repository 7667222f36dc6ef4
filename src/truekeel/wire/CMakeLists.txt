truekeel_library(wire PUBLIC truekeel::core PRIVATE truekeel::files)
