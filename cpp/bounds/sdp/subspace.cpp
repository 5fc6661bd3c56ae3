#include "bounds/sdp/subspace.h"

#include <numeric>

#include "base/rounding.h"
#include "bounds/sdp/tuning.h"
#include "linalg/eigen.h"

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

// Gram-Schmidt on the columns whose inner products are given, by Cholesky's method. Each row of `mixes`
// becomes one orthonormal combination of them. It passes over a column that keeps less than `least` of its
// squared norm, and ends at `most` rows.
template <class Real>
MSSC_KERNEL void orthonormalise(const Dense<Real>& gram, int most, double least, Dense<double>& work,
                                Dense<Real>& mixes) {
  const int size = gram.rows, stride = gram.stride;
  work.reshape(size, 2 * stride);  // the factor, and beside it its inverse
  std::vector<double> factors(size);
  int count = 0;
  for (int j = 0; j < size && count < most; ++j) {
    double* row = work[count];
    for (int above = 0; above < count; ++above) factors[above] = work[above][j];
    // Only these columns matter: the factor's from j on, and the inverse's up to j.
    const int begin = j / kLanes * kLanes, end = stride + begin + kLanes;
    for (int first = begin; first < end; first += kLanes) {
      double even[kLanes] = {}, odd[kLanes] = {};
      MSSC_LANES(i) even[i] = first + i == stride + j ? 1 : 0;
      if (first < stride) MSSC_LANES(i) even[i] = gram[j][first + i];
      int above = 0;
      for (; above + 1 < count; above += 2) {
        const double *upper = work[above] + first, *lower = work[above + 1] + first;
        MSSC_LANES(i) even[i] -= factors[above] * upper[i];
        MSSC_LANES(i) odd[i] -= factors[above + 1] * lower[i];
      }
      if (above < count) MSSC_LANES(i) even[i] -= factors[above] * work[above][first + i];
      MSSC_LANES(i) row[first + i] = even[i] + odd[i];
    }
    if (!(row[j] > least * gram[j][j] + 1e-28)) continue;
    const double scale = 1 / std::sqrt(row[j]);
    for (int i = begin; i < end; ++i) row[i] *= scale;
    std::fill(row + end, row + 2 * stride, 0.0);
    ++count;
  }
  mixes.reset(count, size);
  for (int a = 0; a < count; ++a)
    for (int j = 0; j < size; ++j) mixes[a][j] = static_cast<Real>(work[a][stride + j]);
}

// The symmetric matrix with the blocks vv, vr and rr.
template <class Real>
void join(const Dense<Real>& vv, const Dense<Real>& vr, const Dense<Real>& rr, int extra,
          Dense<Real>& whole) {
  const int width = vv.rows;
  whole.reset(width + extra, width + extra);
  for (int i = 0; i < width; ++i) {
    std::copy_n(vv[i], width, whole[i]);
    for (int j = 0; j < extra; ++j) whole[width + j][i] = whole[i][width + j] = vr[i][j];
  }
  for (int i = 0; i < extra; ++i) std::copy_n(rr[i], extra, whole[width + i] + width);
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
  solve_small_problem(threads);
  return values_;
}

// The long vectors are never orthogonalised. Their Gram matrix is factored instead, in double precision,
// leaving out columns that depend on earlier ones.
template <class Real>
void Subspace<Real>::solve_small_problem(int threads) {
  constexpr double kDependent = sizeof(Real) == 4 ? 2e-3 : 1e-6;
  join(vv_, vr_, rr_, residual_.columns, joined_);
  orthonormalise(joined_, basis_.rows, kDependent, factor_, orthonormal_);
  values_.clear();
  const int free = orthonormal_.rows - excluded_;
  if (free < 1) return;
  join(vmv_, vmr_, rmr_, residual_.columns, joined_);
  transpose(orthonormal_, flipped_);
  multiply(joined_, flipped_, half_, threads);
  multiply_transposed(flipped_, half_, joined_, threads, true);
  // Dropping the first row and column restricts the problem to the complement.
  small_.resize(free * free);
  for (int j = 0; j < free; ++j) std::copy_n(joined_[j + excluded_] + excluded_, free, &small_[j * free]);
  if (!std::isfinite(std::accumulate(small_.begin(), small_.end(), 0.0))) return;
  values_ = quick_eigen(free, small_.data(), tolerance_);
  std::reverse(values_.begin(), values_.end());
}

template <class Real>
void Subspace<Real>::keep(int count, int threads) {
  const int n = basis_.rows, width = basis_.columns;
  count = std::min(count, n - excluded_);
  const int free = orthonormal_.rows - excluded_, found = std::min(count, free);
  half_.reset(orthonormal_.rows, count + 1);
  for (int j = 0; j < found; ++j)
    for (int a = 0; a < free; ++a)
      half_[a + excluded_][j + 1] = static_cast<Real>(small_[(free - 1 - j) * free + a]);
  multiply(flipped_, half_, joined_, threads);
  for (const Dense<Real>* source : {&basis_, &residual_}) {
    if (source->columns == 0) continue;
    const int first = source == &basis_ ? 0 : width;
    mix_.reset(source->columns, count + 1);
    std::copy_n(joined_[first], source->columns * mix_.stride, mix_[0]);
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
