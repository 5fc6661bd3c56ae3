// Tracks the top eigenpairs of a slowly changing matrix, on the complement of one fixed unit vector.
#pragma once

#include <optional>

#include "base/random.h"
#include "linalg/dense.h"

namespace mssc {

template <class Real>
class Subspace {
 public:
  // Column 0 of `start` is the fixed vector, or 0 for none. The others are a guess, and need not be
  // orthogonal. With `rough`, a float subspace solves its small eigenproblems in single precision too.
  // With `crowded`, it expects many diagonal entries near the least tracked eigenvalue, which may be
  // negative.
  Subspace(Dense<Real> start, Random random, bool rough, bool crowded = false);

  // One Rayleigh-Ritz step, over the basis and its `active` largest residuals.
  // It returns the Ritz values, descending, or none if the matrix is not finite. `keep` must follow.
  // Given the `level` of the least eigenvalue that matters, and residuals that are small beside it, it spares
  // their product: the step is over the basis alone, and `keep` moves each vector along its residual.
  const std::vector<double>& refine(const Symmetric<Real>& matrix, int active, int threads, double level = 0);

  // Makes the top `count` Ritz vectors the new basis, with random ones if there are too few.
  void keep(int count, int threads);

  // Appends vectors, given one after the other.
  void extend(const std::vector<double>& vectors);

  const Dense<Real>& basis() const { return basis_; }
  const std::vector<Real>& fixed() const { return fixed_; }  // padded
  double fixed_value() const { return fixed_value_; }        // the Rayleigh quotient of the fixed vector

  // The operations of the last `refine` and `keep`: large products, tall ones and the small eigenproblem.
  double step_work() const {
    const double n = basis_.rows, lanes = image_.stride + residual_.stride, size = orthonormal_.rows;
    return 0.0125 * sizeof(Real) * n * lanes * (n + 2 * lanes) +
           size * size * (150 + 0.3 * size * (1 + size / 250));
  }

 private:
  bool has_small_residuals(double level) const;
  void find_residuals(int active, int threads);
  void solve_small_problem(int threads);
  void follow_residuals(int count, int threads);

  Dense<Real> basis_, image_, residual_, residual_image_, next_;
  Dense<Real> vv_, vr_, rr_, vmv_, vmr_, rmr_, mix_;  // inner products, of V, R and their images under M
  std::vector<Real> fixed_, diagonal_;
  int excluded_ = 0;                   // 1 if there is a fixed vector
  Dense<Real> orthonormal_, flipped_;  // combinations of the columns of [V R], by row and by column
  Dense<Real> joined_, half_;          // small products
  Dense<double> factor_;
  std::vector<double> small_, values_;
  double fixed_value_ = 0;
  std::optional<double> spared_level_;  // if the last step spared the residuals
  Random random_;
  double tolerance_;
  bool crowded_;
};

}  // namespace mssc
