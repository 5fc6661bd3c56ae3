#include "model/spectrum.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "linalg/lapack.h"

namespace mssc {
namespace {

constexpr double kMostWork = 2e10;  // in multiplications: a fraction of a second
constexpr int kRowsAtOnce = 1024;
constexpr int kRangeRows = 1 << 14, kRangeRowsPerColumn = 256;  // at least, for a product of their own

}  // namespace

Spectrum::Spectrum(const Points& points, const Control& control, double memory, int threads) {
  const int n = points.n;
  const int d = points.d;
  const int size = std::min(n, d);
  if ((std::max(n, d) + 20.0 * size) * size * size > kMostWork || control.stopped()) return;
  const int batch = d <= n ? std::min(n, kRowsAtOnce) : n;
  // The centered rows, the axes, and the product with LAPACK's workspace.
  if (sizeof(double) * ((1.0 * batch + size) * d + 3.0 * size * size) > memory) return;
  const Moments whole(points.x, points.w, Labels(n), 1, threads);
  mean = whole.centers;

  std::vector<double> wide,
      product(size * size);  // more columns than rows are centered in one batch, and kept
  const int grain = d <= n ? std::max(kRangeRows, kRangeRowsPerColumn * d) : n;
  parallel_sums(n, grain, threads, product, [&](int begin, int end, double* own) {
    std::vector<double> centered(static_cast<std::size_t>(batch) * d);
    for (int first = begin; first < end && !control.stopped(); first += batch) {
      const int rows = std::min(batch, end - first);
      for (int i = 0; i < rows; ++i) {
        const double root = std::sqrt(points.w[first + i]);
        for (int t = 0; t < d; ++t)
          centered[static_cast<std::size_t>(i) * d + t] = root * (points.row(first + i)[t] - mean[t]);
      }
      syrk(d <= n ? "N" : "T", size, d <= n ? rows : d, 1, centered.data(), d, 1, own, size);
    }
    if (d > n) wide = std::move(centered);
  });
  if (control.stopped()) return;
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
      gemm("NN", d, 1, n, 1 / std::sqrt(values[j]), wide.data(), d, vector, n, 0, axis, d);
    }
  }
}

double Spectrum::bound(int k) const {
  if (k > static_cast<int>(values.size())) return 0;
  return positive(total - std::accumulate(values.begin(), values.begin() + k - 1, 0.0) - k * error);
}

}  // namespace mssc
