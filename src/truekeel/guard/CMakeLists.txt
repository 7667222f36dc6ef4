truekeel_library(guard PUBLIC truekeel::core truekeel::files $<TARGET_NAME_IF_EXISTS:truekeel::nn>)
