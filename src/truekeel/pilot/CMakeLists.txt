truekeel_library(pilot PUBLIC truekeel::marine PRIVATE truekeel::files)
