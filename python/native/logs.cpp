#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "module.hpp"
#include "truekeel/logs/log.hpp"

namespace truekeel::python {

void bind_logs(nb::module_& module) {
  module.def("read_log", [](const std::string& path, const std::vector<std::string>& streams,
                            const Value& typed) {
    const nb::gil_scoped_release released;
    logs::Options options;
    from_value(typed, options);
    const logs::Wanted wanted{streams};
    logs::Loaded loaded = logs::read_log(logs::find_log(path, options, wanted), options, wanted);
    return std::tuple(std::move(loaded.trace), Value::list(loaded.summary.warnings));
  });
}

}  // namespace truekeel::python
