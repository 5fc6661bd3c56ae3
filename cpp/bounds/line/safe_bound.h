// The trusted part of the line: if no run costs less than f[j] - f[i] - p, k runs cost f[n] - f[0] - k p or
// more.
#pragma once

#include "bounds/line/intervals.h"

namespace mssc {

// The most by which a step between potentials exceeds its cost, for ends in [first, last] whose best
// starts lie in [low, high].
inline double largest_excess(const Intervals& line, const std::vector<double>& potential, int first, int last,
                             int low, int high) {
  if (first > last) return 0;
  const int end = (first + last) / 2;
  int best = low;
  double least = kInfinity;
  for (int i = low; i <= std::min(high, end - 1); ++i)
    if (const double value = potential[i] + line.cost(i, end); value < least) {
      least = value;
      best = i;
    }
  return std::max({potential[end] - least, largest_excess(line, potential, first, end - 1, low, best),
                   largest_excess(line, potential, end + 1, last, best, high)});
}

// Each level of that search can lose twice the error of one value.
inline double error_factor(const Intervals& line) { return 2 * std::log2(line.size()) + 4; }

// What any potentials prove under rounding, or 0 if they are malformed.
inline double safe_bound(const Intervals& line, const std::vector<double>& potential, int k) {
  const int n = line.size();
  const auto finite = [](double value) { return std::isfinite(value); };
  if (std::ssize(potential) != n + 1 || potential[0] != 0 || !std::ranges::all_of(potential, finite))
    return 0;
  const auto [lowest, highest] = std::ranges::minmax(potential);
  const double error = error_factor(line) * (line.error() + rounding(8) * (highest - lowest));
  return potential[n] - k * (largest_excess(line, potential, 1, n, 0, n - 1) + error);
}

}  // namespace mssc
