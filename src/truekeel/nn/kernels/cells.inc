// The GRU and LSTM cells, as PyTorch defines them. Part of kernels.cpp.

// Minimax fits of tanh(x) = x p(x^2) / q(x^2) up to `limit`, lowest power first.
struct Fine {  // Within 2e-8.
  static constexpr float limit = 9;
  static constexpr std::array p{0.999999906F, 0.13373196F, 0.00348657996F, 2.04718002e-05F,
                                1.31841845e-08F};
  static constexpr std::array q{1.0F, 0.467064929F, 0.0258419718F, 0.00032713823F, 7.70264683e-07F};
};
struct Coarse {  // Within 8e-4.
  static constexpr float limit = 4.5;
  static constexpr std::array p{0.997979738F, 0.0783598264F};
  static constexpr std::array q{1.0F, 0.406879028F, 0.00585485181F};
};

/// The coefficients of gain * c(factor * s), as a polynomial in s.
template <std::size_t count>
constexpr std::array<float, count> rescaled(std::array<float, count> c, float gain, float factor) {
  for (float& each : c) {
    each *= gain;
    gain *= factor;
  }
  return c;
}

template <std::size_t count>
HWY_INLINE Vector polynomial(const std::array<float, count>& c, Vector s) {
  Vector sum = all(c[count - 1]);
#pragma GCC unroll 8
  for (std::size_t i = 2; i <= count; ++i) sum = hn::MulAdd(sum, s, all(c[count - i]));
  return sum;
}

HWY_INLINE Vector within(float limit, Vector x) {
  return hn::Min(hn::Max(x, all(-limit)), all(limit));
}

// x86's estimate of a reciprocal has 12 or 14 bits; Arm's has only 8.
template <class Fit>
HWY_INLINE Vector quotient(Vector a, Vector b) {
  return HWY_ARCH_X86 && std::is_same_v<Fit, Coarse> ? a * hn::ApproximateReciprocal(b) : a / b;
}

template <class Fit>
HWY_INLINE Vector tanh(Vector x) {
  x = within(Fit::limit, x);
  return quotient<Fit>(x * polynomial(Fit::p, x * x), polynomial(Fit::q, x * x));
}

// 1/2 + tanh(x / 2) / 2
template <class Fit>
HWY_INLINE Vector sigmoid(Vector x) {
  static constexpr auto p = rescaled(Fit::p, 0.25F, 0.25F);
  static constexpr auto q = rescaled(Fit::q, 1, 0.25F);
  x = within(2 * Fit::limit, x);
  return hn::MulAdd(x, quotient<Fit>(polynomial(p, x * x), polynomial(q, x * x)), all(0.5F));
}

HWY_INLINE Vector tanh_slope(Vector y) { return hn::NegMulAdd(y, y, all(1)); }
HWY_INLINE Vector sigmoid_slope(Vector y) { return hn::NegMulAdd(y, y, y); }

HWY_INLINE void store_gates(Vector a, Vector b, Vector c, Vector d, float* to, int width) {
  store(a, to);
  store(b, to + width);
  store(c, to + 2 * width);
  store(d, to + 3 * width);
}

// r = sigmoid(x_r + h_r), z = sigmoid(x_z + h_z), n = tanh(x_n + r h_n), h' = (1 - z) n + z h
template <class Fit>
HWY_NOINLINE void step_gru(const CellStep& step) {
  const CellStep s = step;
  const int width = s.after.h.columns;
  for (int row = 0; row < s.after.h.rows; ++row) {
    for (int j = 0; j < width; j += lanes) {
      const float* const x = s.from_input[row] + j;
      const float* const h = s.from_hidden[row] + j;
      const Vector r = sigmoid<Fit>(load(x + width) + load(h));
      const Vector z = sigmoid<Fit>(load(x + 2 * width) + load(h + width));
      const Vector h_n = load(h + 2 * width);
      const Vector n = tanh<Fit>(hn::MulAdd(r, h_n, load(x)));
      store(hn::MulAdd(z, load(s.before.h[row] + j) - n, n), s.after.h[row] + j);
      if (s.gates.data) store_gates(n, r, z, h_n, s.gates[row] + j, width);
    }
  }
}

void gru_gradient(const CellGradient& step) {
  const CellGradient s = step;
  const int width = s.after.h.columns;
  for (int row = 0; row < s.after.h.rows; ++row) {
    for (int j = 0; j < width; j += lanes) {
      float* const gates = s.gates[row] + j;
      const Vector n = load(gates);
      const Vector r = load(gates + width);
      const Vector z = load(gates + 2 * width);
      const Vector dh = load(s.gradient.h[row] + j);
      const Vector dn = hn::NegMulAdd(dh, z, dh) * tanh_slope(n);
      const Vector dr = dn * load(gates + 3 * width) * sigmoid_slope(r);
      const Vector dz = dh * (load(s.before.h[row] + j) - n) * sigmoid_slope(z);
      store_gates(dn, dr, dz, dn * r, gates, width);
      store(dh * z, s.gradient.h[row] + j);
    }
  }
}

// c' = f c + i g, h' = o tanh(c')
template <class Fit>
HWY_NOINLINE void step_lstm(const CellStep& step) {
  const CellStep s = step;
  const int width = s.after.h.columns;
  for (int row = 0; row < s.after.h.rows; ++row) {
    for (int j = 0; j < width; j += lanes) {
      const float* const x = s.from_input[row] + j;
      const float* const h = s.from_hidden[row] + j;
      const Vector i = sigmoid<Fit>(load(x) + load(h));
      const Vector f = sigmoid<Fit>(load(x + width) + load(h + width));
      const Vector g = tanh<Fit>(load(x + 2 * width) + load(h + 2 * width));
      const Vector o = sigmoid<Fit>(load(x + 3 * width) + load(h + 3 * width));
      const Vector c = hn::MulAdd(f, load(s.before.c[row] + j), i * g);
      store(c, s.after.c[row] + j);
      store(o * tanh<Fit>(c), s.after.h[row] + j);
      if (s.gates.data) store_gates(i, f, g, o, s.gates[row] + j, width);
    }
  }
}

void lstm_gradient(const CellGradient& step) {
  const CellGradient s = step;
  const int width = s.after.h.columns;
  for (int row = 0; row < s.after.h.rows; ++row) {
    for (int j = 0; j < width; j += lanes) {
      float* const gates = s.gates[row] + j;
      const Vector i = load(gates);
      const Vector f = load(gates + width);
      const Vector g = load(gates + 2 * width);
      const Vector o = load(gates + 3 * width);
      const Vector squashed = tanh<Fine>(load(s.after.c[row] + j));
      const Vector dh = load(s.gradient.h[row] + j);
      const Vector dc = hn::MulAdd(dh * o, tanh_slope(squashed), load(s.gradient.c[row] + j));
      store_gates(dc * g * sigmoid_slope(i), dc * load(s.before.c[row] + j) * sigmoid_slope(f),
                  dc * i * tanh_slope(g), dh * squashed * sigmoid_slope(o), gates, width);
      store(dc * f, s.gradient.c[row] + j);
      store(all(0), s.gradient.h[row] + j);
    }
  }
}

void step_cell(Cell cell, bool coarse, const CellStep& step) {
  if (cell == Cell::gru) return coarse ? step_gru<Coarse>(step) : step_gru<Fine>(step);
  return coarse ? step_lstm<Coarse>(step) : step_lstm<Fine>(step);
}

void cell_gradient(Cell cell, const CellGradient& step) {
  cell == Cell::gru ? gru_gradient(step) : lstm_gradient(step);
}
