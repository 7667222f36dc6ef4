#pragma once

#include "casters.hpp"

namespace truekeel::python {

void bind_commands(nb::module_& module);
void bind_guard(nb::module_& module);
void bind_logs(nb::module_& module);
void bind_pilot(nb::module_& module);
void bind_trace(nb::module_& module);

}  // namespace truekeel::python
