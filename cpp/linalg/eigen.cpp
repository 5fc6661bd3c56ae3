// Householder reduction and the implicit QL method, on padded rows. On the small matrices of each ADMM
// iteration this is several times faster than LAPACK, whose calls into BLAS cost more than they do.
#include "linalg/eigen.h"

#include <algorithm>
#include <numeric>

#include "base/simd.h"
#include "linalg/lapack.h"

namespace mssc {
namespace {

constexpr int kLargest = 160;  // beyond this LAPACK is faster
constexpr int kWidth = 8;      // rows are padded to this

constexpr int round_up(int n) { return (n + kWidth - 1) / kWidth * kWidth; }

// out = sum of factors[i] * row i, over the leading block of this size.
MSSC_INLINE void combine_rows(const double* rows, int stride, int size, const double* factors, double* out) {
  for (int first = 0; first < size; first += kWidth) {
    double even[kWidth] = {}, odd[kWidth] = {};
    for (int i = 0; i < size; i += 2) {
      const double *row = rows + i * stride + first, a = factors[i], b = factors[i + 1];
#pragma omp simd
      for (int j = 0; j < kWidth; ++j) even[j] += a * row[j], odd[j] += b * row[stride + j];
    }
#pragma omp simd
    for (int j = 0; j < kWidth; ++j) out[first + j] = even[j] + odd[j];
  }
}

// row += a * u + b * v.
MSSC_INLINE void add_to_row(double* row, int size, double a, const double* u, double b, const double* v) {
  for (int first = 0; first < size; first += kWidth) {
#pragma omp simd
    for (int j = 0; j < kWidth; ++j) row[first + j] += a * u[first + j] + b * v[first + j];
  }
}

// Leaves the tridiagonal matrix in `diagonal` and `beside`, and the basis in which it holds in the rows of
// `q`.
MSSC_INLINE void tridiagonalize(int n, int stride, double* a, double* q, double* diagonal, double* beside) {
  Aligned<double> scratch(stride);
  double* p = scratch.data();
  for (int m = n - 1; m > 0; --m) {
    double* v = a + m * stride;  // becomes the reflector, scaled so that H = I - v v'
    diagonal[m] = v[m];
    std::fill(v + m, v + stride, 0.0);
    const double squares = std::inner_product(v, v + m, v, 0.0), last = v[m - 1];
    beside[m - 1] = -std::copysign(std::sqrt(squares), last);
    const double scale = squares > 1e-200 ? 1 / std::sqrt(squares - last * beside[m - 1]) : 0;
    v[m - 1] -= beside[m - 1];
    for (int j = 0; j < m; ++j) v[j] *= scale;
    combine_rows(a, stride, m, v, p);
    const double half = std::inner_product(v, v + m, p, 0.0) / 2;
    for (int j = 0; j < m; ++j) p[j] -= half * v[j];
    for (int i = 0; i < m; ++i) add_to_row(a + i * stride, m, -v[i], p, -p[i], v);
  }
  diagonal[0] = a[0];
  for (int i = 0; i < n; ++i) q[i * stride + i] = 1;
  for (int m = 1; m < n; ++m) {
    const double* v = a + m * stride;
    combine_rows(q, stride, m, v, p);
    for (int i = 0; i < m; ++i) add_to_row(q + i * stride, m, -v[i], p, 0, p);
  }
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < i; ++j) std::swap(q[i * stride + j], q[j * stride + i]);
}

MSSC_INLINE bool diagonalize(int n, int stride, double* q, double* d, double* e, double tolerance) {
  double norm = 0;
  for (int i = 0; i < n; ++i) norm = greater(norm, std::abs(d[i]) + std::abs(e[i]));
  for (int first = 0, sweeps = 0; first < n;) {
    int last = first;
    while (last + 1 < n && std::abs(e[last]) > tolerance * norm) ++last;
    if (last == first) {
      ++first;
      continue;
    }
    if (++sweeps > 30 * n) return false;
    double g = (d[first + 1] - d[first]) / (2 * e[first]), sine = 1, cosine = 1, moved = 0;
    g = d[last] - d[first] + e[first] / (g + std::copysign(std::sqrt(g * g + 1), g));  // Wilkinson's shift
    for (int i = last - 1; i >= first; --i) {
      const double f = sine * e[i], b = cosine * e[i], square = f * f + g * g;
      if (!(square > 0)) return false;
      e[i + 1] = std::sqrt(square);
      const double inverse = e[i + 1] * (1 / square);
      sine = f * inverse, cosine = g * inverse;
      g = d[i + 1] - moved;
      const double r = (d[i] - g) * sine + 2 * cosine * b;
      d[i + 1] = g + (moved = sine * r);
      g = cosine * r - b;
      for (double *row = q + i * stride, *end = row + stride; row < end; row += kWidth) {
#pragma omp simd
        for (int j = 0; j < kWidth; ++j) {
          const double upper = row[j], lower = row[stride + j];
          row[j] = cosine * upper - sine * lower, row[stride + j] = sine * upper + cosine * lower;
        }
      }
    }
    d[first] -= moved, e[first] = g, e[last] = 0;
  }
  return true;
}

}  // namespace

MSSC_CLONES std::vector<double> quick_eigen(int n, double* a, double tolerance) {
  if (n > kLargest) return eigen(n, a);
  const int stride = round_up(n + 1);
  Aligned<double> work(stride * (n + 1)), vectors(work);
  for (int j = 0; j < n; ++j)
    for (int i = 0; i <= j; ++i) work[i * stride + j] = work[j * stride + i] = a[j * n + i];
  std::vector<double> diagonal(n), beside(n), values;
  tridiagonalize(n, stride, work.data(), vectors.data(), diagonal.data(), beside.data());
  if (!diagonalize(n, stride, vectors.data(), diagonal.data(), beside.data(), tolerance)) return {};
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int i, int j) { return diagonal[i] < diagonal[j]; });
  for (int j : order) {
    values.push_back(diagonal[j]);
    a = std::copy_n(&vectors[j * stride], n, a);
  }
  return values;
}

}  // namespace mssc
