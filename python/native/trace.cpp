#include "truekeel/core/trace.hpp"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "module.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"

namespace truekeel::python {
namespace {

template <class Scalar, int Dimensions>
using View = nb::ndarray<nb::numpy, const Scalar, nb::ndim<Dimensions>>;

constexpr auto shares_memory = nb::rv_policy::reference_internal;

template <class LookUp>
decltype(auto) or_key_error(const LookUp& look_up) {
  try {
    return look_up();
  } catch (const InputError& error) {
    throw nb::key_error(error.what());
  }
}

View<double, 1> column(const Stream& stream, std::string_view name) {
  const std::size_t j = or_key_error([&] { return stream.index(name); });
  return {
      stream.values.data() + j, {stream.size()}, {}, {static_cast<std::int64_t>(stream.width())}};
}

nb::dict units(const Stream& stream) {
  nb::dict result;
  for (const Channel& channel : stream.channels) result[channel.name.c_str()] = channel.unit;
  return result;
}

template <class Scalar>
nb::bytes packed(const std::vector<Scalar>& numbers) {
  return nb::bytes(numbers.data(), numbers.size() * sizeof(Scalar));
}

template <class Scalar>
std::vector<Scalar> unpacked(nb::handle state) {
  const auto bytes = nb::cast<nb::bytes>(state);
  std::vector<Scalar> numbers(bytes.size() / sizeof(Scalar));
  std::copy_n(static_cast<const Scalar*>(bytes.data()), numbers.size(), numbers.begin());
  return numbers;
}

nb::tuple pickled(const Trace& trace) {
  nb::list streams;
  for (const Stream& s : trace.streams)
    streams.append(nb::make_tuple(s.name, units(s), packed(s.stamps), packed(s.values)));
  nb::list events;
  for (const Event& e : trace.events) events.append(nb::make_tuple(e.time, e.kind, e.text));
  return nb::make_tuple(streams, events);
}

void unpickle(Trace& trace, const nb::tuple& state) {
  const auto text = [](nb::handle object) { return nb::cast<std::string>(object); };
  Trace made;
  for (const nb::handle saved : state[0]) {
    Stream& stream = made.add(text(saved[0]), {});
    for (const auto [name, unit] : nb::cast<nb::dict>(saved[1]))
      stream.channels.push_back({text(name), text(unit)});
    stream.stamps = unpacked<Nanos>(saved[2]);
    stream.values = unpacked<double>(saved[3]);
  }
  for (const nb::handle saved : state[1])
    made.events.push_back({nb::cast<Nanos>(saved[0]), text(saved[1]), text(saved[2])});
  new (&trace) Trace(std::move(made));
}

}  // namespace

void bind_trace(nb::module_& module) {
  nb::class_<Stream>(module, "Stream",
                     "Rows of numbers that share their stamps. The arrays are views, not copies.")
      .def_ro("name", &Stream::name)
      .def(
          "keys", [](const Stream& s) { return names_of(s.channels); }, "The channels' names.")
      .def_prop_ro("units", units, nb::sig("def units(self, /) -> dict[str, str]"),
                   "Each channel's unit.")
      .def_prop_ro(
          "stamps", [](const Stream& s) { return View<Nanos, 1>(s.stamps.data(), {s.size()}); },
          shares_memory, "Integer nanoseconds.")
      .def_prop_ro(
          "values",
          [](const Stream& s) { return View<double, 2>(s.values.data(), {s.size(), s.width()}); },
          shares_memory, "A row for each stamp and a column for each channel.")
      .def("__getitem__", column, shares_memory, "One channel.")
      .def("__len__", &Stream::size)
      .def("__repr__", [](const Stream& s) {
        return "<Stream " + s.name + ": " + std::to_string(s.size()) + " rows of " +
               join(names_of(s.channels)) + ">";
      });

  nb::class_<Event>(module, "Event", "Something that happened at one time.")
      .def_ro("time_ns", &Event::time)
      .def_ro("kind", &Event::kind)
      .def_ro("text", &Event::text)
      .def("__repr__", [](const Event& e) {
        return "<Event " + e.kind + " at " + exact_text(to_seconds(e.time)) + " s: " + e.text + ">";
      });

  nb::class_<Trace>(module, "Trace", "Named streams and events, from a simulation or a log.")
      .def(
          "keys", [](const Trace& t) { return names_of(t.streams); }, "The streams' names.")
      .def_ro("events", &Trace::events)
      .def("__getstate__", pickled, nb::sig("def __getstate__(self) -> object"))
      .def("__setstate__", unpickle, nb::sig("def __setstate__(self, state: object, /) -> None"))
      .def(
          "__getitem__",
          [](const Trace& t, std::string_view name) {
            return or_key_error([&] { return &t.at(name); });
          },
          shares_memory, "One stream.")
      .def("__repr__",
           [](const Trace& t) { return "<Trace of " + join(names_of(t.streams)) + ">"; });
}

}  // namespace truekeel::python
