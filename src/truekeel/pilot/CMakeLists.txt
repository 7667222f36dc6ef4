truekeel_library(pilot PUBLIC truekeel::marine)
