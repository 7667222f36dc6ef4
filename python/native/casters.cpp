#include "casters.hpp"

#include <cstring>

#include "truekeel/core/error.hpp"

namespace truekeel::python {
namespace {

using Kind = Value::Kind;

Value converted(nb::handle object, int depth) {
  if (depth > 64) throw InputError("settings are nested too deeply");
  if (object.is_none()) return {};
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (std::int64_t whole = 0; nb::isinstance<nb::int_>(object) && nb::try_cast(object, whole))
    return whole;
  if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
  if (nb::isinstance<nb::str>(object)) return nb::cast<std::string>(object);
  if (nb::hasattr(object, "__fspath__")) {
    // Absolute, so that it is never taken for a preset's name.
    return converted(nb::module_::import_("os.path").attr("abspath")(object), depth + 1);
  }
  if (nb::hasattr(object, "tolist")) return converted(object.attr("tolist")(), depth + 1);
  if (nb::hasattr(object, "keys")) {
    Value table = Value::table();
    for (const nb::handle key : object.attr("keys")()) {
      table[nb::str(key).c_str()] = converted(object[key], depth + 1);
    }
    return table;
  }
  if (!nb::isinstance<nb::iterable>(object)) {
    throw InputError(std::string(nb::repr(object).c_str()) + " cannot be a setting");
  }
  Value list = Value::list();
  for (const nb::handle item : object) list.push(converted(item, depth + 1));
  return list;
}

}  // namespace

Value from_python(nb::handle object) { return converted(object, 0); }

nb::object to_python(const Value& value) {
  if (value.is(Kind::none)) return nb::none();
  if (value.is(Kind::flag)) return nb::bool_(value.as_flag());
  if (value.is(Kind::integer)) return nb::int_(value.as_integer());
  if (value.is(Kind::number)) return nb::float_(value.as_number());
  if (value.is(Kind::text)) {
    // Names from a log need not be UTF-8.
    const std::string& text = value.as_text();
    return nb::steal(
        PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
  }
  if (value.is(Kind::list)) {
    nb::list list;
    for (const Value& item : value.items()) list.append(to_python(item));
    return list;
  }
  nb::dict table;
  for (std::size_t i = 0; i < value.keys().size(); ++i)
    table[to_python(value.keys()[i])] = to_python(value.items()[i]);
  return table;
}

bool read_numbers(nb::handle object, double* numbers, std::size_t count) noexcept {
  const bool fits = PySequence_Size(object.ptr()) == static_cast<Py_ssize_t>(count);
  for (std::size_t i = 0; fits && i < count; ++i) {
    const nb::object item = nb::steal(PySequence_GetItem(object.ptr(), static_cast<Py_ssize_t>(i)));
    if (!item.is_valid()) break;
    numbers[i] = PyFloat_AsDouble(item.ptr());
  }
  const bool read = fits && PyErr_Occurred() == nullptr;
  PyErr_Clear();
  return read;
}

nb::object new_array(const double* numbers, std::size_t count) {
  static const nb::handle empty = nb::object(nb::module_::import_("numpy").attr("empty")).release();
  nb::object array = empty(count);
  if (count > 0)
    std::memcpy(nb::cast<nb::ndarray<double, nb::c_contig>>(array).data(), numbers,
                count * sizeof(double));
  return array;
}

}  // namespace truekeel::python
