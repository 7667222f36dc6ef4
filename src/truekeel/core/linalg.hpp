#pragma once

#include <Eigen/Core>

namespace truekeel {

using Vec2 = Eigen::Vector2d;
using Vec3 = Eigen::Vector3d;
using Vec6 = Eigen::Matrix<double, 6, 1>;
using VecX = Eigen::VectorXd;
using Mat3 = Eigen::Matrix3d;
using Mat6 = Eigen::Matrix<double, 6, 6>;
using MatX = Eigen::MatrixXd;

// Products and factorisations larger than 6 x 6 cost seconds of compile time wherever Eigen
// instantiates them, so they are compiled once, here. Views accept fixed-size matrices and blocks.
using MatView = Eigen::Ref<MatX>;
using ConstMatView = Eigen::Ref<const MatX>;

// These five never allocate. Results must not overlap their inputs.

/// result = a b
void multiply(const ConstMatView& a, const ConstMatView& b, MatView result);
/// result = a b'
void multiply_abt(const ConstMatView& a, const ConstMatView& b, MatView result);
/// result = a' b
void multiply_atb(const ConstMatView& a, const ConstMatView& b, MatView result);
/// Replaces the lower triangle of `a` by L, where a = L L'. False if `a` is not positive definite.
[[nodiscard]] bool cholesky(MatView a);
/// Replaces `b` by the x that solves L L' x = b.
void cholesky_solve(const ConstMatView& factor, MatView b);

/// a = vectors diag(values) vectors', with the values ascending.
struct SymmetricEigen {
  VecX values;
  MatX vectors;
};
SymmetricEigen symmetric_eigen(const MatX& a);

/// Moore-Penrose inverse; singular values under 1e-6 of the largest count as zero.
MatX pseudo_inverse(const MatX& a);

}  // namespace truekeel
