find_package(fmt REQUIRED)
# MuJoCo's own CMake package asks for OpenGL, which nothing here uses.
find_path(MUJOCO_INCLUDE_DIR mujoco/mujoco.h REQUIRED)
find_library(MUJOCO_LIBRARY mujoco REQUIRED)
truekeel_library(sim_rover PUBLIC truekeel::guard ${MUJOCO_LIBRARY} PRIVATE fmt::fmt)
target_include_directories(truekeel_sim_rover SYSTEM PUBLIC ${MUJOCO_INCLUDE_DIR})
