find_package(fmt REQUIRED)
truekeel_library(sim_rov PUBLIC truekeel::marine truekeel::files $<TARGET_NAME_IF_EXISTS:truekeel::pilot>
                 $<TARGET_NAME_IF_EXISTS:truekeel::urdf> $<TARGET_NAME_IF_EXISTS:truekeel::logs> fmt::fmt)
