#pragma once

// Skips mjsan.h, which under ASan takes MuJoCo itself to be sanitized and which GCC cannot parse.
#define MUJOCO_INCLUDE_MJSAN_H_
#include <mujoco/mujoco.h>
