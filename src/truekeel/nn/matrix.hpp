#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <vector>

namespace truekeel::nn {

/// Floats in the widest vector. Rows are padded with zeros to a multiple of it, so that no kernel
/// has a remainder to handle.
constexpr int widest_vector = 16;

constexpr int padded(int count) {
  return (count + widest_vector - 1) / widest_vector * widest_vector;
}

/// Rows a multiple of 512 bytes apart would compete for a few cache sets.
constexpr int stride_for(int columns) {
  return columns % 128 == 0 ? columns + widest_vector : columns;
}

template <class T>
struct VectorAligned {
  using value_type = T;
  static constexpr std::align_val_t alignment{widest_vector * sizeof(float)};

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), alignment));
  }
  void deallocate(T* memory, std::size_t) { ::operator delete(memory, alignment); }
  bool operator==(const VectorAligned&) const = default;
};

using Floats = std::vector<float, VectorAligned<float>>;

/// Rows of someone else's memory. A stride of 0 repeats one row.
template <class T>
struct Rows {
  T* data = nullptr;
  int rows = 0;
  int columns = 0;
  std::ptrdiff_t stride = 0;

  T* operator[](int row) const { return data + row * stride; }
  Rows slice(int first, int count) const { return {(*this)[first], count, columns, stride}; }
  /// The `index`th group of `count` rows.
  Rows block(int index, int count) const { return slice(index * count, count); }
  Rows strip(int first_column, int count) const {
    return {data + first_column, rows, count, stride};
  }
  /// The first row, `count` times.
  Rows repeated(int count) const { return {data, count, columns, 0}; }
  operator Rows<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, columns, stride};
  }
};

using View = Rows<float>;
using ConstView = Rows<const float>;

/// Starts as zeros. A batch of sequences is stored by time: row = step * batch + sequence.
class Matrix {
 public:
  Matrix() = default;
  Matrix(int rows, int columns)
      : rows_(rows),
        columns_(columns),
        values_(static_cast<std::size_t>(rows) * stride_for(columns)) {}

  View view() { return {values_.data(), rows_, columns_, stride_for(columns_)}; }
  ConstView view() const { return {values_.data(), rows_, columns_, stride_for(columns_)}; }
  View zeroed() {
    values_.assign(values_.size(), 0.0F);
    return view();
  }

 private:
  int rows_ = 0;
  int columns_ = 0;
  Floats values_;
};

/// The latest rows of a stream. Each is stored twice, so that they can always be seen in order.
class History {
 public:
  History(int length, int columns) : length_(length), rows_(2 * length, columns) {}

  /// Where to write the next row, before `push`.
  View next() { return rows_.view().slice(oldest_, 1); }
  void push();
  /// As `push`, but the row also stands in for all earlier ones.
  void fill();
  /// Oldest first.
  ConstView view() const { return rows_.view().slice(oldest_, length_); }

 private:
  int length_;
  int oldest_ = 0;
  Matrix rows_;
};

}  // namespace truekeel::nn
