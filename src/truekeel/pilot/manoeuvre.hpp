#pragma once

#include "truekeel/pilot/controller.hpp"

namespace truekeel::pilot {

/// A controller for identification dives. It holds the reference loosely, and pushes to and fro on
/// one linear and one angular axis at a time, at three paces and three strengths. Ten minutes go
/// through them all. At a `size` of 1 the model expects to stray about 1.2 m, 25 degrees of tilt
/// and 60 of heading.
MakeController manoeuvre(double size = 1);

}  // namespace truekeel::pilot
