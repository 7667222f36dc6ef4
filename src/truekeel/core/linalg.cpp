#include "truekeel/core/linalg.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

namespace truekeel {
namespace {

using Eigen::Index;

// Column by column, since Eigen's blocked product may allocate. Jacobians are mostly zeros.
template <class Right>
void combine_columns(const ConstMatView& a, const Right& b, MatView& result) {
  result.setZero();
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index k = 0; k < a.cols(); ++k) {
      if (b(k, j) != 0) result.col(j) += b(k, j) * a.col(k);
    }
  }
}

}  // namespace

void multiply(const ConstMatView& a, const ConstMatView& b, MatView result) {
  combine_columns(a, b, result);
}

void multiply_abt(const ConstMatView& a, const ConstMatView& b, MatView result) {
  combine_columns(a, b.transpose(), result);
}

void multiply_atb(const ConstMatView& a, const ConstMatView& b, MatView result) {
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index i = 0; i < a.cols(); ++i) result(i, j) = a.col(i).dot(b.col(j));
  }
}

bool cholesky(MatView a) {
  const Index n = a.rows();
  for (Index j = 0; j < n; ++j) {
    for (Index k = 0; k < j; ++k) a.col(j).tail(n - j) -= a(j, k) * a.col(k).tail(n - j);
    if (!(a(j, j) > 0)) return false;
    a.col(j).tail(n - j) *= 1 / std::sqrt(a(j, j));
  }
  return true;
}

void cholesky_solve(const ConstMatView& factor, MatView b) {
  const Index n = factor.rows();
  for (Index column = 0; column < b.cols(); ++column) {
    auto x = b.col(column);
    for (Index j = 0; j < n; ++j) {
      x(j) /= factor(j, j);
      x.tail(n - j - 1) -= x(j) * factor.col(j).tail(n - j - 1);
    }
    for (Index j = n - 1; j >= 0; --j) {
      x(j) = (x(j) - factor.col(j).tail(n - j - 1).dot(x.tail(n - j - 1))) / factor(j, j);
    }
  }
}

SymmetricEigen symmetric_eigen(const MatX& a) {
  const Eigen::SelfAdjointEigenSolver<MatX> solver(a);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

MatX pseudo_inverse(const MatX& a) {
  // pinv(a) = pinv(a' a) a'
  MatX gram(a.cols(), a.cols());
  multiply_atb(a, a, gram);
  const auto [values, vectors] = symmetric_eigen(gram);
  MatX scaled = vectors;
  for (Index i = 0; i < values.size(); ++i) {
    scaled.col(i) *= values(i) > 1e-12 * values.maxCoeff() ? 1 / values(i) : 0;
  }
  multiply_abt(scaled, vectors, gram);
  MatX inverse(a.cols(), a.rows());
  multiply_abt(gram, a, inverse);
  return inverse;
}

}  // namespace truekeel
