# conda's compiler points every program at its own libraries. Without that path, auditwheel takes
# each from where it is told to.
file(GLOB_RECURSE binaries ${CMAKE_INSTALL_PREFIX}/*.so ${CMAKE_INSTALL_PREFIX}/../scripts/*)
execute_process(COMMAND patchelf --remove-rpath ${binaries} COMMAND_ERROR_IS_FATAL ANY)
