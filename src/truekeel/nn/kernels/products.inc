// Matrix products: one tiling, over float or integer arithmetic. Part of kernels.cpp.

constexpr bool has_32_registers = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3);
constexpr int tile_rows = 6;

struct FloatProduct {
  using Sum = Vector;
  static constexpr int tile_vectors = has_32_registers ? 4 : 2;

  ConstView a;
  std::ptrdiff_t a_step;  ///< From one term of a row to the next.
  ConstView b;
  ConstView start;
  View c;

  HWY_INLINE Sum begin(int row, int column) const { return load(start[row] + column); }
  HWY_INLINE Vector left(int row, int k) const { return all(a[row][k * a_step]); }
  HWY_INLINE Vector right(int k, int column) const { return load(b[k] + column); }
  static HWY_INLINE void add(Vector x, Vector y, Sum& sum) { sum = hn::MulAdd(x, y, sum); }
  HWY_INLINE void end(Sum sum, int row, int column) const { store(sum, c[row] + column); }
};

using WordTag = hn::RebindToSigned<FloatTag>;
using Words = hn::Vec<WordTag>;
constexpr WordTag words;

// How many 8-bit values one 32-bit lane multiplies at once, and in what types.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL && (HWY_MAJOR > 1 || HWY_MINOR >= 1)
using Activation = std::uint8_t;
using Weight = std::int8_t;
struct WordSum {
  Words sum;

  static HWY_INLINE WordSum zero() { return {hn::Zero(words)}; }
  HWY_INLINE void add(Words x, Words y) {
    sum = hn::SumOfMulQuadAccumulate(words, hn::BitCast(hn::Repartition<Activation, WordTag>(), x),
                                     hn::BitCast(hn::Repartition<Weight, WordTag>(), y), sum);
  }
  HWY_INLINE Words result() const { return sum; }
};
#elif HWY_TARGET == HWY_SCALAR
using Activation = std::int32_t;
using Weight = std::int32_t;
struct WordSum {
  Words sum;

  static HWY_INLINE WordSum zero() { return {hn::Zero(words)}; }
  HWY_INLINE void add(Words x, Words y) { sum = sum + x * y; }
  HWY_INLINE Words result() const { return sum; }
};
#else
using Activation = std::int16_t;
using Weight = std::int16_t;
struct WordSum {
  Words sum;
  Words rest;

  static HWY_INLINE WordSum zero() { return {hn::Zero(words), hn::Zero(words)}; }
  HWY_INLINE void add(Words x, Words y) {
    const hn::Repartition<Weight, WordTag> halves;
    sum = hn::ReorderWidenMulAccumulate(words, hn::BitCast(halves, x), hn::BitCast(halves, y), sum,
                                        rest);
  }
  HWY_INLINE Words result() const { return hn::RearrangeToOddPlusEven(sum, rest); }
};
#endif

constexpr int per_word = sizeof(std::int32_t) / sizeof(Weight);
constexpr float levels = 127;
constexpr float zero_level = std::is_signed_v<Activation> ? 0 : 128;

struct IntegerProduct {
  using Sum = WordSum;
  static constexpr int tile_vectors = per_word == 4 ? 4 : 2;

  Rows<const Activation> a;
  Rows<const std::int32_t> b;
  const float* scale;
  const float* offset;
  View c;

  static HWY_INLINE Sum begin(int, int) { return Sum::zero(); }
  HWY_INLINE Words left(int row, int k) const {
    std::int32_t word = 0;
    std::memcpy(&word, a[row] + std::ptrdiff_t{k} * per_word, sizeof word);
    return hn::Set(words, word);
  }
  HWY_INLINE Words right(int k, int column) const { return hn::Load(words, b[k] + column); }
  static HWY_INLINE void add(Words x, Words y, Sum& sum) { sum.add(x, y); }
  HWY_INLINE void end(const Sum& sum, int row, int column) const {
    const Vector value = hn::ConvertTo(floats, sum.result());
    store(hn::MulAdd(value, load(scale + column), load(offset + column)), c[row] + column);
  }
};

// One sum for each vector of the tile, row by row, all in registers.
template <int vectors, int... i, class Product, class... Sums>
HWY_INLINE void accumulate(const Product p, int row, int column, Sums... sums) {
  for (int k = 0; k < p.b.rows; ++k) {
    (p.add(p.left(row + i / vectors, k), p.right(k, column + i % vectors * lanes), sums), ...);
  }
  (p.end(sums, row + i / vectors, column + i % vectors * lanes), ...);
}

template <int vectors, class Product, int... i>
HWY_NOINLINE void tile(const Product& p, int row, int column, std::integer_sequence<int, i...>) {
  accumulate<vectors, i...>(p, row, column,
                            p.begin(row + i / vectors, column + i % vectors * lanes)...);
}

template <int rows, int vectors, class Product>
HWY_INLINE void tile(const Product& p, int row, int column) {
  tile<vectors>(p, row, column, std::make_integer_sequence<int, rows * vectors>());
}

template <int vectors, int rows = tile_rows, class Product>
HWY_INLINE void panel(const Product& p, int row, int column) {
  for (; row + rows <= p.c.rows; row += rows) tile<rows, vectors>(p, row, column);
  if constexpr (rows > 1) panel<vectors, rows - 1>(p, row, column);
}

template <int vectors, class Product>
HWY_INLINE void panels(const Product& p, int column) {
  for (; column + vectors * lanes <= p.c.columns; column += vectors * lanes) {
    panel<vectors>(p, 0, column);
  }
  if constexpr (vectors > 1) panels<vectors - 1>(p, column);
}

// A lone row needs wide tiles to keep enough sums in flight.
template <int vectors, class Product>
HWY_INLINE int wide_tiles(const Product& p, int column) {
  for (; column + vectors * lanes <= p.c.columns; column += vectors * lanes) {
    tile<1, vectors>(p, 0, column);
  }
  return column;
}

template <class Product>
void product(const Product& p) {
  int column = 0;
  if (p.c.rows == 1) {
    if (p.c.columns % (12 * lanes) == 0) column = wide_tiles<12>(p, column);
    if constexpr (has_32_registers) column = wide_tiles<16>(p, column);
    column = wide_tiles<6>(p, wide_tiles<8>(p, column));
  }
  panels<Product::tile_vectors>(p, column);
}

// Long sums go in parts whose panel of `b` stays in the first-level cache. A lone row uses each
// weight once, and its short parts keep the reading of `b` nearly in order.
void product_in_parts(FloatProduct p) {
  const int longest_part = p.c.rows == 1 && p.c.columns > 16 * lanes ? 16 : 128;
  const ConstView b = p.b;
  const float* const a = p.a.data;
  const int parts = (b.rows + longest_part - 1) / longest_part;
  const int length = parts == 1 ? b.rows : (b.rows + parts - 1) / parts;
  for (int first = 0; first < b.rows; first += length) {
    p.a.data = a + first * p.a_step;
    p.b = b.slice(first, std::min(length, b.rows - first));
    product(p);
    p.start = p.c;
  }
}

void multiply(const ConstView& a, const ConstView& b, const ConstView& start, const View& c,
              Sweep sweep) {
  FloatProduct p{a, 1, b, start, c};
  if (sweep == Sweep::up) {
    p.a.data += b.rows - 1;
    p.a_step = -1;
    p.b = {b[b.rows - 1], b.rows, b.columns, -b.stride};
  }
  product_in_parts(p);
}

void add_transposed_product(const ConstView& a, const ConstView& b, const View& c) {
  product_in_parts({{a.data, a.columns, a.rows, 1}, a.stride, b, c, c});
}

// Symmetric, with one scale for each output.
Quantised quantise(const ConstView& b, const float* bias) {
  const int stride = stride_for(b.columns);
  std::vector<Weight> packed(static_cast<std::size_t>(padded(b.rows)) * stride);
  Quantised result{{}, Floats(b.columns), Floats(b.columns)};
  for (int column = 0; column < b.columns; ++column) {
    float largest = 1e-30F;
    for (int k = 0; k < b.rows; ++k) largest = std::max(largest, std::abs(b[k][column]));
    float sum = 0;
    for (int k = 0; k < b.rows; ++k) {
      const float level = std::round(b[k][column] / largest * levels);
      packed[(k / per_word * stride + column) * per_word + k % per_word] =
          static_cast<Weight>(level);
      sum += level;
    }
    result.scale[column] = largest / (levels * levels);
    result.offset[column] = bias[column] - zero_level * sum * result.scale[column];
  }
  result.words.resize(static_cast<std::size_t>((b.rows + per_word - 1) / per_word) * stride);
  std::memcpy(result.words.data(), packed.data(), result.words.size() * sizeof(std::int32_t));
  return result;
}

template <class T>
HWY_INLINE void store_levels(Vector value, T* to) {
  const Words level = hn::NearestInt(hn::MulAdd(value, all(levels), all(zero_level)));
  const hn::Rebind<T, WordTag> narrow;
  if constexpr (sizeof(T) == sizeof(std::int32_t)) {
    hn::StoreU(level, narrow, to);
  } else {
    hn::StoreU(hn::DemoteTo(narrow, level), narrow, to);
  }
}

void multiply_quantised(const ConstView& a, const Quantised& b, const View& c) {
  constexpr int rows_at_once = 4 * tile_rows;
  HWY_ALIGN Activation rounded[rows_at_once * most_quantised_inputs];
  const int inputs = padded(a.columns);
  const Rows<const std::int32_t> weights{b.words.data(), (a.columns + per_word - 1) / per_word,
                                         c.columns, stride_for(c.columns)};
  for (int first = 0; first < c.rows; first += rows_at_once) {
    const int rows = std::min(rows_at_once, c.rows - first);
    for (int row = 0; row < rows; ++row) {
      const float* const from = a[first + row];
      for (int i = 0; i < inputs; i += lanes) {
        store_levels(load(from + i), rounded + row * inputs + i);
      }
    }
    product(IntegerProduct{{rounded, rows, inputs, inputs},
                           weights,
                           b.scale.data(),
                           b.offset.data(),
                           c.slice(first, rows)});
  }
}
