// Householder reduction and the implicit QL method, on padded rows. On the small matrices of each ADMM
// iteration this is several times faster than LAPACK, whose calls into BLAS cost more than they do.
#include "linalg/eigen.h"

#include <algorithm>
#include <numeric>

#include "base/simd.h"
#include "linalg/lapack.h"

namespace mssc {
namespace {

constexpr int kLargest = 160, kLargestRough = 400;  // beyond these LAPACK is faster
template <class Real>
constexpr int kWidth = 64 / sizeof(Real);  // rows are padded to this
template <class Real>
constexpr Real kTiny = static_cast<Real>(sizeof(Real) == 4 ? 1e-30 : 1e-200);

// out = sum of factors[i] * row i, over the leading block of this size.
template <class Real>
MSSC_INLINE void combine_rows(const Real* rows, int stride, int size, const Real* factors, Real* out) {
  for (int first = 0; first < size; first += kWidth<Real>) {
    Real even[kWidth<Real>] = {}, odd[kWidth<Real>] = {};
    for (int i = 0; i < size; i += 2) {
      const Real *row = rows + i * stride + first, a = factors[i], b = factors[i + 1];
#pragma omp simd
      for (int j = 0; j < kWidth<Real>; ++j) {
        even[j] += a * row[j];
        odd[j] += b * row[stride + j];
      }
    }
#pragma omp simd
    for (int j = 0; j < kWidth<Real>; ++j) out[first + j] = even[j] + odd[j];
  }
}

// row += a * u + b * v.
template <class Real>
MSSC_INLINE void add_to_row(Real* row, int size, Real a, const Real* u, Real b, const Real* v) {
  for (int first = 0; first < size; first += kWidth<Real>) {
#pragma omp simd
    for (int j = 0; j < kWidth<Real>; ++j) row[first + j] += a * u[first + j] + b * v[first + j];
  }
}

// Leaves the tridiagonal matrix in `diagonal` and `beside`, and the basis in which it holds in the rows of
// `q`.
template <class Real>
MSSC_INLINE void tridiagonalize(int n, int stride, Real* a, Real* q, Real* diagonal, Real* beside) {
  Aligned<Real> scratch(stride);
  Real* p = scratch.data();
  for (int m = n - 1; m > 0; --m) {
    Real* v = a + m * stride;  // becomes the reflector, scaled so that H = I - v v'
    diagonal[m] = v[m];
    std::fill(v + m, v + stride, Real(0));
    const Real squares = std::inner_product(v, v + m, v, Real(0)), last = v[m - 1];
    beside[m - 1] = -std::copysign(std::sqrt(squares), last);
    const Real scale = squares > kTiny<Real> ? 1 / std::sqrt(squares - last * beside[m - 1]) : 0;
    v[m - 1] -= beside[m - 1];
    for (int j = 0; j < m; ++j) v[j] *= scale;
    combine_rows(a, stride, m, v, p);
    const Real half = std::inner_product(v, v + m, p, Real(0)) / 2;
    for (int j = 0; j < m; ++j) p[j] -= half * v[j];
    for (int i = 0; i < m; ++i) add_to_row(a + i * stride, m, -v[i], p, -p[i], v);
  }
  diagonal[0] = a[0];
  for (int i = 0; i < n; ++i) q[i * stride + i] = 1;
  for (int m = 1; m < n; ++m) {
    const Real* v = a + m * stride;
    combine_rows(q, stride, m, v, p);
    for (int i = 0; i < m; ++i) add_to_row(q + i * stride, m, -v[i], p, Real(0), p);
  }
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < i; ++j) std::swap(q[i * stride + j], q[j * stride + i]);
}

template <class Real>
MSSC_INLINE bool diagonalize(int n, int stride, Real* q, Real* d, Real* e, Real tolerance) {
  Real norm = 0;
  for (int i = 0; i < n; ++i) norm = greater(norm, std::abs(d[i]) + std::abs(e[i]));
  for (int first = 0, sweeps = 0; first < n;) {
    int last = first;
    while (last + 1 < n && std::abs(e[last]) > tolerance * norm) ++last;
    if (last == first) {
      ++first;
      continue;
    }
    if (++sweeps > 30 * n) return false;
    Real g = (d[first + 1] - d[first]) / (2 * e[first]), sine = 1, cosine = 1, moved = 0;
    g = d[last] - d[first] + e[first] / (g + std::copysign(std::sqrt(g * g + 1), g));  // Wilkinson's shift
    for (int i = last - 1; i >= first; --i) {
      const Real f = sine * e[i], b = cosine * e[i], square = f * f + g * g;
      if (!(square > 0)) return false;
      e[i + 1] = std::sqrt(square);
      const Real inverse = e[i + 1] * (1 / square);
      sine = f * inverse;
      cosine = g * inverse;
      g = d[i + 1] - moved;
      const Real r = (d[i] - g) * sine + 2 * cosine * b;
      d[i + 1] = g + (moved = sine * r);
      g = cosine * r - b;
      for (Real *row = q + i * stride, *end = row + stride; row < end; row += kWidth<Real>) {
#pragma omp simd
        for (int j = 0; j < kWidth<Real>; ++j) {
          const Real upper = row[j], lower = row[stride + j];
          row[j] = cosine * upper - sine * lower;
          row[stride + j] = sine * upper + cosine * lower;
        }
      }
    }
    d[first] -= moved;
    e[first] = g;
    e[last] = 0;
  }
  return true;
}

template <class Real>
MSSC_KERNEL std::vector<double> solve(int n, double* a, double tolerance) {
  const int stride = (n / kWidth<Real> + 1) * kWidth<Real>;
  Aligned<Real> work(stride * (n + 1)), vectors(work);
  for (int j = 0; j < n; ++j)
    for (int i = 0; i <= j; ++i)
      work[i * stride + j] = work[j * stride + i] = static_cast<Real>(a[j * n + i]);
  std::vector<Real> diagonal(n), beside(n);
  tridiagonalize(n, stride, work.data(), vectors.data(), diagonal.data(), beside.data());
  if (!diagonalize(n, stride, vectors.data(), diagonal.data(), beside.data(), static_cast<Real>(tolerance)))
    return {};
  std::vector<double> values;
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int i, int j) { return diagonal[i] < diagonal[j]; });
  for (int j : order) {
    values.push_back(diagonal[j]);
    a = std::copy_n(&vectors[j * stride], n, a);
  }
  return values;
}

}  // namespace

std::vector<double> quick_eigen(int n, double* a, double tolerance) {
  if (n > (tolerance >= kRoughTolerance ? kLargestRough : kLargest)) return eigen(n, a);
  if (tolerance >= kRoughTolerance)
    if (std::vector<double> values = solve<float>(n, a, tolerance); !values.empty()) return values;
  return solve<double>(n, a, tolerance);
}

}  // namespace mssc
