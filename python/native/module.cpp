#include "module.hpp"

#include "truekeel/commands/plug_ins.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/version.hpp"

NB_MODULE(_native, module) {
  namespace nb = nanobind;
  using namespace truekeel;

  module.attr("version") = std::string(version);
  nb::exception<InputError>(module, "InputError", PyExc_ValueError).attr("__doc__") =
      "Bad input. The message names the file, the place and the rule.";
  nb::exception<Diverged>(module, "Diverged", PyExc_RuntimeError).attr("__doc__") =
      "A simulation left its valid range.";
  python::bind_trace(module);
  python::bind_commands(module);
  python::bind_guard(module);
  python::bind_logs(module);
  python::bind_pilot(module);
  module.def("forget_plug_ins", commands::forget_plug_ins);
}
