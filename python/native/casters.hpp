#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/value.hpp"

namespace truekeel::python {

namespace nb = nanobind;

/// Throws InputError for an object that settings cannot hold.
Value from_python(nb::handle object);
nb::object to_python(const Value& value);

/// From any sequence of `count` numbers. False if `object` is not one.
bool read_numbers(nb::handle object, double* numbers, std::size_t count) noexcept;
nb::object new_array(const double* numbers, std::size_t count);

}  // namespace truekeel::python

namespace nanobind::detail {

template <>
struct type_caster<truekeel::Value> {
  NB_TYPE_CASTER(truekeel::Value, const_name("typing.Any"))

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) {
    value = truekeel::python::from_python(source);
    return true;
  }
  static handle from_cpp(const truekeel::Value& from, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) {
    return truekeel::python::to_python(from).release();
  }
};

/// Small vectors are copied: that is quicker than sharing, and lists and tuples serve as well.
template <int Size>
struct type_caster<Eigen::Matrix<double, Size, 1>> {
  using Vector = Eigen::Matrix<double, Size, 1>;
  NB_TYPE_CASTER(Vector, io_name("numpy.typing.ArrayLike", "numpy.typing.NDArray[numpy.float64]"))

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    return truekeel::python::read_numbers(source, value.data(), Size);
  }
  static handle from_cpp(const Vector& from, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    return truekeel::python::new_array(from.data(), Size).release();
  }
};

}  // namespace nanobind::detail
