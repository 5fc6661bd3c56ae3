#include "model/spectrum.h"

#include <algorithm>
#include <numeric>

#include "linalg/lapack.h"

namespace mssc {
namespace {

constexpr double kMostWork = 2e10;  // in multiplications: a fraction of a second
constexpr int kRowsAtOnce = 1024;

}  // namespace

Spectrum::Spectrum(const Points& points) {
  const int n = points.n, d = points.d, size = std::min(n, d);
  if ((std::max(n, d) + 20.0 * size) * size * size > kMostWork) return;
  const Moments whole(points.x, points.w, Labels(n), 1);
  mean = whole.centers;

  const int batch = d <= n ? std::min(n, kRowsAtOnce) : n;
  std::vector<double> centered(static_cast<std::size_t>(batch) * d), product(size * size);
  for (int first = 0; first < n; first += batch) {
    const int rows = std::min(batch, n - first);
    for (int i = 0; i < rows; ++i) {
      const double root = std::sqrt(points.w[first + i]);
      for (int t = 0; t < d; ++t)
        centered[static_cast<std::size_t>(i) * d + t] = root * (points.row(first + i)[t] - mean[t]);
    }
    syrk(d <= n ? "N" : "T", size, d <= n ? rows : d, 1, centered.data(), d, 1, product.data(), size);
  }
  double trace = 0;
  for (int i = 0; i < size; ++i) trace += product[i * size + i];
  // A rounded mean only raises the eigenvalues, so the total is taken from the exact cost instead.
  total = whole.cost[0];
  error = rounding(4.0 * (n + d + 8)) * std::max(trace, total);

  values = eigen(size, product.data());
  if (values.empty()) return;
  std::reverse(values.begin(), values.end());
  axes.resize(static_cast<std::size_t>(size) * d);
  for (int j = 0; j < size; ++j) {
    const double* vector = &product[(size - 1 - j) * size];
    double* axis = &axes[static_cast<std::size_t>(j) * d];
    if (d <= n) {
      std::copy_n(vector, d, axis);
    } else if (values[j] > 0) {
      gemm("NN", d, 1, n, 1 / std::sqrt(values[j]), centered.data(), d, vector, n, 0, axis, d);
    }
  }
}

double Spectrum::bound(int k) const {
  if (k > static_cast<int>(values.size())) return 0;
  return positive(total - std::accumulate(values.begin(), values.begin() + k - 1, 0.0) - k * error);
}

}  // namespace mssc
