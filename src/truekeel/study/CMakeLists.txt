find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
truekeel_library(study
  PUBLIC truekeel::core truekeel::files fmt::fmt truekeel::nn truekeel::marine truekeel::guard
         truekeel::pilot truekeel::urdf truekeel::wire truekeel::logs truekeel::sim_rov truekeel::sim_rover
  PRIVATE Threads::Threads)
