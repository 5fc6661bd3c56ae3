#include "bounds/sdp/subspace.h"

#include <numeric>

#include "bounds/sdp/tuning.h"
#include "linalg/eigen.h"
#include "linalg/lapack.h"

namespace mssc {
namespace {

template <class Real>
MSSC_KERNEL std::vector<Real> column_squares(const Dense<Real>& a) {
  std::vector<Real> squares(a.stride);
  for (int first = 0; first < a.stride; first += kLanes) {
    Real sums[kLanes] = {};
    for (int row = 0; row < a.rows; ++row) MSSC_LANES(i) sums[i] += a[row][first + i] * a[row][first + i];
    MSSC_LANES(i) squares[first + i] = sums[i] < Real(kInfinity) ? sums[i] : 0;
  }
  return squares;
}

// Cholesky's method on the upper triangle of a row-major Gram matrix. It passes over each column that keeps
// less than `least` of its squared norm, and returns the first `most` others.
MSSC_KERNEL std::vector<int> factor_independent(int size, double* gram, int most, double least) {
  std::vector<int> kept;
  for (int j = 0; j < size && static_cast<int>(kept.size()) < most; ++j) {
    double* row = gram + j * size;
    const double norm = row[j];
    for (int earlier : kept) {
      const double *above = gram + earlier * size, factor = above[j];
#pragma omp simd
      for (int i = j; i < size; ++i) row[i] -= factor * above[i];
    }
    if (!(row[j] > least * norm + 1e-28)) continue;
    const double scale = 1 / std::sqrt(row[j]);
    for (int i = j; i < size; ++i) row[i] *= scale;
    kept.push_back(j);
  }
  return kept;
}

}  // namespace

template <class Real>
Subspace<Real>::Subspace(Dense<Real> start, Random random, bool rough, bool crowded)
    : basis_(std::move(start)),
      random_(random),
      tolerance_(sizeof(Real) == 8 ? 1e-13
                 : rough           ? kRoughTolerance
                                   : 1e-7),
      crowded_(crowded) {
  for (int i = 0; i < padded(basis_.rows); ++i) fixed_.push_back(basis_[i][0]);
  excluded_ = std::ranges::any_of(fixed_, [](Real entry) { return entry != 0; });
}

// By Pythagoras, which needs a basis that is nearly orthonormal.
template <class Real>
bool Subspace<Real>::has_small_residuals(double level) const {
  const std::vector<Real> images = column_squares(image_), within = column_squares(vmv_);
  for (int j = 1; j < basis_.columns; ++j) {
    const double most = sdp::kSmallResidual * greater<double>(vmv_[j][j], level);
    if (!(std::abs(vv_[j][j] - 1) < sdp::kSmallResidual && images[j] - within[j] < most * most)) return false;
  }
  return true;
}

template <class Real>
void Subspace<Real>::find_residuals(int active, int threads) {
  const int n = basis_.rows, width = basis_.columns;
  if (active == n) {
    residual_.reset(n, n);
    for (int i = 0; i < n; ++i) residual_[i][i] = 1;
    return;
  }
  mix_.reset(width, width);
  for (int a = 0; a < width; ++a)
    for (int j = 0; j < width; ++j) mix_[a][j] = -vmv_[a][j];
  next_ = image_;
  multiply(basis_, mix_, next_, threads, true);
  const std::vector<Real> norms = column_squares(next_);
  std::vector<int> worst(width - 1);
  std::iota(worst.begin(), worst.end(), 1);
  std::partial_sort(worst.begin(), worst.begin() + active, worst.end(),
                    [&](int a, int b) { return norms[a] > norms[b]; });
  residual_.reset(n, active);
  // Davidson's preconditioner. Cuts raise some diagonal entries nearly to the least tracked eigenvalue, and
  // the next eigenvectors to rise live on those points.
  const double least = values_.empty() ? 0 : values_[std::min<std::size_t>(values_.size(), width - 1) - 1];
  for (int i = 0; i < n; ++i) {
    const Real scale =
        static_cast<Real>(crowded_    ? 1 / greater(least - diagonal_[i], sdp::kCrowdedDistance)
                          : least > 0 ? 1 / greater(1 - diagonal_[i] / least, sdp::kLeastDistance)
                                      : 1);
    for (int j = 0; j < active; ++j) residual_[i][j] = scale * next_[i][worst[j]];
  }
}

template <class Real>
const std::vector<double>& Subspace<Real>::refine(const Symmetric<Real>& matrix, int active, int threads,
                                                  double level) {
  const int n = basis_.rows;
  active = std::min(active, basis_.columns - 1);
  // With little room left, the whole space costs no more, and the step is exact.
  const bool whole = n <= 24 || basis_.columns + active >= n;
  // Beside a basis that nearly fills it, the unit vectors are too close to dependent.
  if (whole && crowded_) {
    basis_.reset(n, 1);
    for (int i = 0; i < n; ++i) basis_[i][0] = fixed_[i];
  }
  diagonal_.resize(n);
  for (int i = 0; i < n; ++i) diagonal_[i] = matrix(i, i);
  multiply(matrix, basis_, image_, threads);
  multiply_transposed(basis_, image_, vmv_, threads, true);
  multiply_transposed(basis_, basis_, vv_, threads, true);
  spared_level_.reset();
  if (!whole && level > 0 && has_small_residuals(level)) {
    spared_level_ = level;
    residual_.reset(n, 0);
  } else {
    find_residuals(whole ? n : active, threads);
    multiply(matrix, residual_, residual_image_, threads);
    multiply_transposed(basis_, residual_, vr_, threads);
    multiply_transposed(residual_, residual_, rr_, threads, true);
    multiply_transposed(image_, residual_, vmr_, threads);
    multiply_transposed(residual_, residual_image_, rmr_, threads, true);
  }
  fixed_value_ = vmv_[0][0];
  solve_small_problem();
  return values_;
}

// The long vectors are never orthogonalised. Their Gram matrix is factored instead, in double precision,
// leaving out columns that depend on earlier ones.
template <class Real>
void Subspace<Real>::solve_small_problem() {
  constexpr double kDependent = sizeof(Real) == 4 ? 2e-3 : 1e-6;
  const int width = basis_.columns, all = width + residual_.columns;
  const auto entry = [width](const Dense<Real>& vv, const Dense<Real>& vr, const Dense<Real>& rr, int i,
                             int j) {
    return static_cast<double>(j < width   ? vv[i][j]
                               : i < width ? vr[i][j - width]
                                           : rr[i - width][j - width]);
  };
  factor_.resize(all * all);
  small_.resize(all * all);
  const auto small_row = [&](int i) { return &small_[i * all]; };
  for (int i = 0; i < all; ++i)
    for (int j = i; j < all; ++j) small_row(i)[j] = entry(vv_, vr_, rr_, i, j);
  independent_ = factor_independent(all, small_.data(), basis_.rows, kDependent);

  const int size = static_cast<int>(independent_.size());
  for (int j = 0; j < size; ++j)
    for (int i = 0; i <= j; ++i) factor_[j * all + i] = small_row(independent_[i])[independent_[j]];
  values_.clear();
  const int free = size - excluded_;
  if (free < 1) return;
  small_.resize(size * size);
  for (int j = 0; j < size; ++j)
    for (int i = 0; i <= j; ++i)
      small_[j * size + i] = small_[i * size + j] = entry(vmv_, vmr_, rmr_, independent_[i], independent_[j]);
  trsm("LT", size, size, factor_.data(), all, small_.data(), size);
  trsm("RN", size, size, factor_.data(), all, small_.data(), size);
  // Dropping the first row and column restricts the problem to the complement.
  for (int j = 1; j < size && excluded_; ++j)
    std::copy_n(&small_[j * size + 1], free, &small_[(j - 1) * free]);
  if (!std::isfinite(std::accumulate(small_.begin(), small_.end(), 0.0))) return;
  values_ = quick_eigen(free, small_.data(), tolerance_);
  std::reverse(values_.begin(), values_.end());
}

template <class Real>
void Subspace<Real>::keep(int count, int threads) {
  const int n = basis_.rows, width = basis_.columns, size = static_cast<int>(independent_.size());
  count = std::min(count, n - excluded_);
  const int free = size - excluded_, found = std::min(count, free);
  std::vector<double> weights(size * found);
  for (int j = 0; j < found; ++j)
    std::copy_n(&small_[(free - 1 - j) * free], free, &weights[j * size + excluded_]);
  trsm("LN", size, found, factor_.data(), width + residual_.columns, weights.data(), size);
  for (const Dense<Real>* source : {&basis_, &residual_}) {
    if (source->columns == 0) continue;
    const int first = source == &basis_ ? 0 : width;
    mix_.reset(source->columns, count + 1);
    for (int a = 0; a < size; ++a)
      if (const int row = independent_[a] - first; row >= 0 && row < source->columns)
        for (int j = 0; j < found; ++j) mix_[row][j + 1] = static_cast<Real>(weights[j * size + a]);
    multiply(*source, mix_, next_, threads, first > 0);
  }
  if (spared_level_) follow_residuals(found, threads);
  std::swap(basis_, next_);
  for (int i = 0; i < n; ++i) {
    basis_[i][0] = fixed_[i];
    for (int j = found + 1; j <= count; ++j)
      basis_[i][j] = static_cast<Real>((random_.uniform() - 0.5) / std::sqrt(n));
  }
}

// The preconditioned power method, on the Ritz vectors in `next_`. They stay orthonormal to first order.
template <class Real>
void Subspace<Real>::follow_residuals(int count, int threads) {
  multiply(image_, mix_, residual_image_, threads);
  const int n = basis_.rows, stride = next_.stride;
  Aligned<Real> value(stride), along(stride), step(stride);  // `along`: an image's part on the fixed vector
  for (int j = 1; j <= count; ++j) {
    value[j] = static_cast<Real>(values_[j - 1]);
    step[j] = static_cast<Real>(sdp::kResidualStep);
    for (int a = 0; a < basis_.columns; ++a) along[j] += vmv_[0][a] * mix_[a][j];
  }
  const Real level = static_cast<Real>(*spared_level_), nearest = static_cast<Real>(sdp::kLeastDistance);
  parallel_for_fixed(blocks_for(n), threads_for(4.0 * n * stride, threads), [&](int band) {
    for (int i = band * kLanes; i < std::min(n, (band + 1) * kLanes); ++i) {
      Real* vector = next_[i];
      const Real *image = residual_image_[i], fixed = fixed_[i], diagonal = diagonal_[i];
#pragma omp simd
      for (int j = 0; j < stride; ++j) {
        const Real residual = image[j] - value[j] * vector[j] - along[j] * fixed,
                   top = greater(value[j], level);
        vector[j] += step[j] * residual / greater(top - diagonal, nearest * top);
      }
    }
  });
}

template <class Real>
void Subspace<Real>::extend(const std::vector<double>& vectors) {
  const int n = basis_.rows, width = basis_.columns;
  Dense<Real> wider(n, width + static_cast<int>(vectors.size() / n));
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < wider.columns; ++j)
      wider[i][j] =
          j < width ? basis_[i][j] : static_cast<Real>(vectors[static_cast<std::size_t>(j - width) * n + i]);
  basis_ = std::move(wider);
}

template class Subspace<float>;
template class Subspace<double>;

}  // namespace mssc
