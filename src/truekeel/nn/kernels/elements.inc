// Operations on each element alone. Part of kernels.cpp.

template <Vector (*operation)(Vector from, Vector to)>
void combine(const ConstView& source, const View& target) {
  const ConstView from = source;
  const View to = target;
  for (int row = 0; row < to.rows; ++row) {
    for (int j = 0; j < to.columns; j += lanes) {
      store(operation(load(from[row] + j), load(to[row] + j)), to[row] + j);
    }
  }
}

HWY_INLINE Vector first_of(Vector from, Vector) { return from; }
HWY_INLINE Vector sum_of(Vector from, Vector to) { return from + to; }
HWY_INLINE Vector product_of(Vector from, Vector to) { return from * to; }
HWY_INLINE Vector where_positive(Vector from, Vector to) {
  return hn::IfThenElseZero(hn::Gt(from, all(0)), to);
}

constexpr auto copy = combine<first_of>;
constexpr auto add = combine<sum_of>;
constexpr auto scale = combine<product_of>;
constexpr auto relu_gradient = combine<where_positive>;

void relu(const View& values) { relu_gradient(values, values); }

float squared_norm(const Floats& values) {
  Vector sum = all(0);
  for (std::size_t i = 0; i < values.size(); i += lanes) {
    sum = hn::MulAdd(load(&values[i]), load(&values[i]), sum);
  }
  return total(sum);
}

/// `old` moved by `gain` of the way to `target`.
HWY_INLINE Vector approach(float* old, Vector target, float gain) {
  const Vector moved = hn::MulAdd(target - load(old), all(gain), load(old));
  store(moved, old);
  return moved;
}

void adam(const AdamStep& step, const Floats& gradient, Moments& moments, Floats& weights) {
  const AdamStep s = step;
  for (std::size_t i = 0; i < weights.size(); i += lanes) {
    const Vector g = load(&gradient[i]) * all(s.gradient_scale);
    const Vector first = approach(&moments.first[i], g, 1 - s.first_decay);
    const Vector second = approach(&moments.second[i], g * g, 1 - s.second_decay);
    const Vector change = first / (hn::Sqrt(second) + all(s.epsilon));
    const Vector weight = hn::NegMulAdd(all(s.rate), change, load(&weights[i]));
    store(weight, &weights[i]);
    approach(&moments.average[i], weight, s.average_gain);
  }
}
