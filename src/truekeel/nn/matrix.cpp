#include "truekeel/nn/matrix.hpp"

#include <algorithm>

namespace truekeel::nn {

void History::push() {
  const View rows = rows_.view();
  std::copy_n(rows[oldest_], rows.columns, rows[oldest_ + length_]);
  if (++oldest_ == length_) oldest_ = 0;
}

void History::fill() {
  const View rows = rows_.view();
  for (int row = 0; row < rows.rows; ++row) {
    if (row != oldest_) std::copy_n(rows[oldest_], rows.columns, rows[row]);
  }
}

}  // namespace truekeel::nn
