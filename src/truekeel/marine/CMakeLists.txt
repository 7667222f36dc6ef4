truekeel_library(marine PUBLIC truekeel::core)
