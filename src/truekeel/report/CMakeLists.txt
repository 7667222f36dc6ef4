truekeel_library(report PUBLIC truekeel::core PRIVATE truekeel::files)
