// The trusted part of the line: if no run costs less than f[j] - f[i] - p, k runs cost f[n] - f[0] - k p or
// more.
#pragma once

#include "bounds/line/runs.h"

namespace mssc {

// The most by which a step between potentials exceeds its cost.
inline double largest_excess(const Intervals& line, const std::vector<double>& potential) {
  const int n = line.size();
  Scratch<double> least(n + 1);
  Scratch<int> starts(n + 1);
  best_runs(line, potential.data(), {0, n - 1}, {1, n}, least.data(), starts.data());
  double excess = 0;
  for (int end = 1; end <= n; ++end) excess = greater(excess, potential[end] - least[end]);
  return excess;
}

// Each level of that search can lose twice the error of one value.
inline double error_factor(const Intervals& line) { return 2 * std::log2(line.size()) + 8; }

// What any potentials prove under rounding, or 0 if they are malformed.
inline double safe_bound(const Intervals& line, const std::vector<double>& potential, int k) {
  const int n = line.size();
  const auto finite = [](double value) { return std::isfinite(value); };
  if (std::ssize(potential) != n + 1 || potential[0] != 0 || !std::ranges::all_of(potential, finite))
    return 0;
  const auto [lowest, highest] = std::ranges::minmax(potential);
  const double error = error_factor(line) * (line.error() + rounding(8) * (highest - lowest));
  return potential[n] - k * (largest_excess(line, potential) + error);
}

}  // namespace mssc
