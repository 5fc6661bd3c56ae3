// Tracks the top eigenpairs of a slowly changing matrix, on the complement of one fixed unit vector.
#pragma once

#include <span>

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
  const std::vector<double>& refine(const Symmetric<Real>& matrix, int active, int threads);

  // Makes the top `count` Ritz vectors the new basis, with random ones if there are too few.
  void keep(int count, int threads);

  // Appends vectors, given one after the other.
  void extend(const std::vector<double>& vectors);

  const Dense<Real>& basis() const { return basis_; }
  const std::vector<Real>& fixed() const { return fixed_; }  // padded
  double fixed_value() const { return fixed_value_; }        // the Rayleigh quotient of the fixed vector

  // The operations of the last `refine` and `keep`: large products, tall ones and the small eigenproblem.
  double step_work() const {
    const double n = basis_.rows, lanes = image_.stride + residual_.stride, size = independent_.size();
    return 0.021 * sizeof(Real) * n * lanes * (n + 2 * lanes) + size * size * (150 + 0.3 * size);
  }

 private:
  void find_residuals(const Symmetric<Real>& matrix, int active, int threads);
  void solve_small_problem();

  Dense<Real> basis_, image_, residual_, residual_image_, next_;
  Dense<Real> vv_, vr_, rr_, vmv_, vmr_, rmr_, mix_;  // inner products, of V, R and their images under M
  std::vector<Real> fixed_;
  int excluded_ = 0;              // 1 if there is a fixed vector
  std::vector<int> independent_;  // columns of [V R]
  std::vector<double> factor_, small_, values_;
  double fixed_value_ = 0;
  Random random_;
  double tolerance_;
  bool crowded_;
};

}  // namespace mssc
