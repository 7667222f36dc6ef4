truekeel_library(live PUBLIC truekeel::files truekeel::wire truekeel::pilot truekeel::guard)
