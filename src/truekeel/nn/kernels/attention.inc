// Additive attention over a batch. Part of kernels.cpp.

/// One sequence's rows out of a batch stored by time.
HWY_INLINE View sequence_of(const View& by_time, int sequence, int batch) {
  return {by_time[sequence], by_time.rows / batch, by_time.columns, by_time.stride * batch};
}

void softmax(float* values, int count) {
  const Vector largest = all(*std::max_element(values, values + count));
  Vector sum = all(0);
  for (int i = 0; i < count; i += lanes) {
    const Vector power = hn::Exp(floats, hn::Max(load(values + i) - largest, all(-80)));
    const Vector kept = hn::IfThenElseZero(hn::FirstN(floats, std::min(lanes, count - i)), power);
    store(kept, values + i);
    sum = sum + kept;
  }
  const Vector share = all(1 / total(sum));
  for (int i = 0; i < count; i += lanes) store(load(values + i) * share, values + i);
}

template <class Fit>
void score_keys(const View& keys, const float* query, const float* score, float* scores) {
  for (int t = 0; t < keys.rows; ++t) {
    Vector sum = all(0);
    for (int j = 0; j < keys.columns; j += lanes) {
      sum = hn::MulAdd(tanh<Fit>(load(keys[t] + j) + load(query + j)), load(score + j), sum);
    }
    scores[t] = total(sum);
  }
}

void attend(const Attending& at, const float* score, bool coarse) {
  const int batch = at.queries.rows;
  for (int row = 0; row < batch; ++row) {
    const View keys = sequence_of(at.keys, row, batch);
    (coarse ? score_keys<Coarse> : score_keys<Fine>)(keys, at.queries[row], score, at.weights[row]);
    softmax(at.weights[row], keys.rows);
    const View context = at.context.slice(row, 1);
    std::fill_n(context.data, context.columns, 0.0F);
    multiply(at.weights.slice(row, 1), sequence_of(at.values, row, batch), context, context,
             Sweep::down);
  }
}

/// Back through the weighted sum and the softmax, to the gradient of each score.
void scores_gradient(const View& values, const float* weights, const float* d_context,
                     const View& d_values, float* d_scores) {
  float mean = 0;
  for (int t = 0; t < values.rows; ++t) {
    const Vector weight = all(weights[t]);
    Vector sum = all(0);
    for (int j = 0; j < values.columns; j += lanes) {
      const Vector d = load(d_context + j);
      sum = hn::MulAdd(d, load(values[t] + j), sum);
      store(hn::MulAdd(d, weight, load(d_values[t] + j)), d_values[t] + j);
    }
    d_scores[t] = total(sum);
    mean += weights[t] * d_scores[t];
  }
  for (int t = 0; t < values.rows; ++t) d_scores[t] = weights[t] * (d_scores[t] - mean);
}

void attention_gradient(const Attending& at, const float* score, const Attending& gradient,
                        float* score_gradient) {
  const int batch = at.queries.rows;
  for (int row = 0; row < batch; ++row) {
    float* const d_scores = gradient.weights[row];
    scores_gradient(sequence_of(at.values, row, batch), at.weights[row], gradient.context[row],
                    sequence_of(gradient.values, row, batch), d_scores);
    const View keys = sequence_of(at.keys, row, batch);
    const View d_keys = sequence_of(gradient.keys, row, batch);
    for (int j = 0; j < keys.columns; j += lanes) {
      const Vector query = load(at.queries[row] + j);
      Vector d_query = load(gradient.queries[row] + j);
      Vector d_score = load(score_gradient + j);
      for (int t = 0; t < keys.rows; ++t) {
        const Vector squashed = tanh<Fine>(load(keys[t] + j) + query);
        const Vector d = all(d_scores[t]) * load(score + j) * tanh_slope(squashed);
        d_score = hn::MulAdd(all(d_scores[t]), squashed, d_score);
        d_query = d_query + d;
        store(load(d_keys[t] + j) + d, d_keys[t] + j);
      }
      store(d_query, gradient.queries[row] + j);
      store(d_score, score_gradient + j);
    }
  }
}
