truekeel_library(commands PUBLIC truekeel::study truekeel::report truekeel::live)
