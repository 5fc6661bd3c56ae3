#include "linalg/simplex.h"

#include "base/rounding.h"
#include "base/simd.h"

namespace mssc {

// Newton's method on the piecewise linear sum, kept inside a bracket.
MSSC_KERNEL double project_on_simplex(std::span<double> values, double total, double cap, double guess) {
  double* x = values.data();
  const std::size_t size = values.size();
  double low = kInfinity, high = -kInfinity;
#pragma omp simd reduction(min : low) reduction(max : high)
  for (std::size_t i = 0; i < size; ++i) {
    low = lesser(low, x[i] - cap);
    high = greater(high, x[i]);
  }
  double shift = guess > high - 2 * cap && guess < high ? guess : high - cap;
  for (int step = 0; step < 100; ++step) {
    double sum = 0, slope = 0;
#pragma omp simd reduction(+ : sum, slope)
    for (std::size_t i = 0; i < size; ++i) {
      const double rest = x[i] - shift;
      sum += positive(lesser(rest, cap));
      slope += std::abs(rest - cap / 2) <= cap / 2 ? 1.0 : 0.0;
    }
    if (std::abs(sum - total) <= 1e-12 * total) break;
    (sum > total ? low : high) = shift;
    const double newton = slope > 0 ? shift + (sum - total) / slope : low;
    if (slope > 0 && newton == shift) break;
    shift = newton > low && newton < high ? newton : (low + high) / 2;
  }
  for (std::size_t i = 0; i < size; ++i) x[i] = lesser(positive(x[i] - shift), cap);
  return shift;
}

}  // namespace mssc
