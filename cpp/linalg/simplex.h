#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace mssc {

// Projects onto {0 <= x <= cap, sum x = total}; there must be at least total / cap values.
inline void project_on_simplex(std::span<double> x, double total, double cap) {
  double low = *std::min_element(x.begin(), x.end()) - cap, high = *std::max_element(x.begin(), x.end());
  double shift = high - cap;
  // Newton's method on the piecewise linear sum, kept inside a bracket.
  for (int step = 0; step < 100; ++step) {
    double sum = 0, slope = 0;
    for (double value : x) {
      sum += std::clamp(value - shift, 0.0, cap);
      slope += value > shift && value <= shift + cap;
    }
    if (std::abs(sum - total) <= 1e-13 * total) break;
    (sum > total ? low : high) = shift;
    const double newton = slope > 0 ? shift + (sum - total) / slope : low;
    if (slope > 0 && newton == shift) break;
    shift = newton > low && newton < high ? newton : (low + high) / 2;
  }
  for (double& value : x) value = std::clamp(value - shift, 0.0, cap);
}

}  // namespace mssc
