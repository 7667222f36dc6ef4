find_package(fmt REQUIRED)
truekeel_library(sim_rov PUBLIC truekeel::marine truekeel::files truekeel::pilot
                 truekeel::urdf truekeel::logs fmt::fmt)
