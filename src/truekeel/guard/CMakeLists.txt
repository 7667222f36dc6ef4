truekeel_library(guard PUBLIC truekeel::core truekeel::files truekeel::nn)
