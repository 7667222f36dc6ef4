#pragma once

#include <memory>

#include "casters.hpp"

namespace truekeel::python {

/// A Python object that threads may copy and drop without holding the GIL.
using SharedObject = std::shared_ptr<const nb::object>;

inline SharedObject share(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

}  // namespace truekeel::python
