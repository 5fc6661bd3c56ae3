#include "sparse/gram.h"

#include <numeric>

#include "base/parallel.h"
#include "linalg/lapack.h"

namespace mssc::sparse {
namespace {

constexpr int kColumnsAtOnce = 32;

double square(std::span<const double> values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

std::vector<double> roots_of(std::vector<double> weights) {
  for (double& weight : weights) weight = std::sqrt(weight);
  return weights;
}

}  // namespace

Gram Gram::of_rows(const Matrix& x, const std::vector<int>& rows, const std::vector<double>& weights) {
  Matrix a;
  std::vector<int> place(x.width, -1);  // among the columns that these rows use
  for (int i : rows) {
    x.each(i, [&](int t, double value) {
      if (place[t] < 0) place[t] = a.width++;
      a.column.push_back(place[t]);
      a.value.push_back(value);
    });
    a.start.push_back(std::ssize(a.value));
  }
  return {std::move(a), roots_of(weights), false};
}

Gram Gram::of_columns(const Matrix& x, const std::vector<double>& weights) {
  return {x, roots_of(weights), true};
}

// With the unit vector q along the roots and s = A'q, centering turns A into A - qs'.
Gram::Gram(Matrix a, std::vector<double> roots, bool on_columns) {
  for (int i = 0; i < a.height(); ++i) {
    for (std::int64_t e = a.start[i]; e < a.start[i + 1]; ++e) a.value[e] *= roots[i];
    mass_ += a.square(i);
  }
  // Scaled in two steps, so that the squares of tiny roots cannot underflow.
  std::vector<double> q = std::move(roots);
  const double largest = std::ranges::max(q);
  for (double& entry : q) entry /= largest;
  const double length = std::sqrt(square(q));
  for (double& entry : q) entry /= length;

  Matrix columns = a.transposed();
  std::vector<double> s(a.width);
  for (int t = 0; t < a.width; ++t) s[t] = columns.dot(t, q);
  const double pull = square(s);
  scatter_ = mass_ - pull;
  if (on_columns) {
    for (double entry : s) v_.push_back(entry / 2);
    u_ = std::move(s);
    std::swap(a, columns);
  } else {
    for (int i = 0; i < a.height(); ++i) v_.push_back(a.dot(i, s) - pull / 2 * q[i]);
    u_ = std::move(q);
  }
  m_ = std::move(a);
  transposed_ = std::move(columns);
}

void Gram::multiply(const double* y, int stride, double* out, Scratch<double>& between) const {
  const std::size_t step = stride;
  between.resize(m_.width * step);
  for (int t = 0; t < m_.width; ++t) transposed_.multiply(t, y, stride, &between[t * step]);
  std::vector<double> along_u(stride);
  std::vector<double> along_v(stride);
  gemm("NN", stride, 1, side(), 1, y, stride, u_.data(), side(), 0, along_u.data(), stride);
  gemm("NN", stride, 1, side(), 1, y, stride, v_.data(), side(), 0, along_v.data(), stride);
  for (int i = 0; i < side(); ++i) {
    double* line = out + i * step;
    m_.multiply(i, between.data(), stride, line);
    for (int j = 0; j < stride; ++j) line[j] -= u_[i] * along_v[j] + v_[i] * along_u[j];
  }
}

bool Gram::write_negated(double* matrix, int threads, const Control& control) const {
  const Matrix& other = transposed_;
  parallel_ranges(side(), kColumnsAtOnce, threads, [&](int begin, int end) {
    for (int j = begin; j < end && !control.stopped(); ++j) {
      double* column = matrix + static_cast<std::size_t>(j) * side();
      for (int i = 0; i <= j; ++i) column[i] = u_[i] * v_[j] + v_[i] * u_[j];
      m_.each(j, [&](int t, double value) {
        for (std::int64_t e = other.start[t]; e < other.start[t + 1] && other.column[e] <= j; ++e)
          column[other.column[e]] -= value * other.value[e];
      });
    }
  });
  return !control.stopped();
}

// The centers span k - 1 directions, so they save at most the k - 1 largest eigenvalues of H. If
// H <= ceiling I + VV', those add up to at most (k - 1) ceiling + |V|^2.
std::optional<double> Gram::prove(int k, std::span<const double> vectors, double ceiling, int threads,
                                  const Control& control) const {
  if (!(ceiling >= 0)) return {};
  const int size = side();
  const int rank = static_cast<int>(vectors.size() / size);
  double trace = 0;
  if (k > 1) {
    Scratch<double> matrix(static_cast<std::size_t>(size) * size);
    if (!write_negated(matrix.data(), threads, control)) return {};
    if (rank > 0) syrk("T", size, rank, 1, vectors.data(), rank, 1, matrix.data(), size);
    for (std::size_t i = 0; i < matrix.size(); i += size + 1) {
      matrix[i] += ceiling;
      trace += matrix[i];
    }
    if (!cholesky_succeeds(size, matrix.data(), threads, control)) return {};
  }
  const double lift = square(vectors) * (1 + rounding(static_cast<double>(vectors.size())));
  const double factoring = rounding(size + 2) * trace;
  const double forming = doubt() + rounding(16.0 * (rank + k + 16)) * (mass_ + lift + ceiling);
  return positive(scatter_ - lift - (k - 1) * (ceiling + factoring) - k * forming - 1e20 * kUnderflow);
}

}  // namespace mssc::sparse
