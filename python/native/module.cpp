#include "module.hpp"

#include "truekeel/commands/plug_ins.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/version.hpp"

namespace {

namespace nb = nanobind;

/// Unlike nb::exception, this keeps a message that quotes bytes which are not UTF-8.
template <class Error>
void bind_error(nb::module_& module, const std::string& name, PyObject* base, const char* help) {
  const std::string full_name = PyModule_GetName(module.ptr()) + ("." + name);
  PyObject* type = PyErr_NewExceptionWithDoc(full_name.c_str(), help, base, nullptr);
  module.attr(name.c_str()) = nb::handle(type);
  const auto translate = [](const std::exception_ptr& thrown, void* as) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetObject(static_cast<PyObject*>(as), truekeel::python::to_python(error.what()).ptr());
    }
  };
  nb::register_exception_translator(translate, type);
}

}  // namespace

NB_MODULE(_native, module) {
  using namespace truekeel;

  module.attr("version") = std::string(version);
  bind_error<InputError>(module, "InputError", PyExc_ValueError,
                         "Bad input. The message names the file, the place and the rule.");
  bind_error<Diverged>(module, "Diverged", PyExc_RuntimeError,
                       "A simulation left its valid range.");
  python::bind_trace(module);
  python::bind_commands(module);
  python::bind_guard(module);
  python::bind_logs(module);
  python::bind_pilot(module);
  module.def("forget_plug_ins", commands::forget_plug_ins);
}
