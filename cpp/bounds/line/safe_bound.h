// The trusted part of the line: if no run costs less than f[j] - f[i] - p, k runs cost f[n] - f[0] - k p or
// more.
#pragma once

#include "bounds/line/runs.h"

namespace mssc {

// The greatest of 0 and value(i), for i below `size`.
template <class Value>
double greatest(int size, int threads, const Value& value) {
  constexpr int kGrain = 1 << 15;
  std::vector<double> parts(size / kGrain + 1);
  parallel_ranges(size, kGrain, threads, [&](int begin, int end) {
    double most = 0;
#pragma omp simd reduction(max : most)
    for (int i = begin; i < end; ++i) most = greater(most, value(i));
    parts[begin / kGrain] = most;
  });
  return std::ranges::max(parts);
}

// The most by which a step between potentials exceeds its cost.
inline double largest_excess(const Intervals& line, const std::vector<double>& potential) {
  const int n = line.size();
  Scratch<double> least(n + 1);
  Scratch<int> starts(n + 1);
  best_runs(line, potential.data(), {0, n - 1}, {1, n}, least.data(), starts.data());
  return greatest(n, line.threads, [&](int start) { return potential[start + 1] - least[start + 1]; });
}

// Each level of that search can lose twice the error of one value.
inline double error_factor(const Intervals& line) { return 2 * std::log2(line.size()) + 8; }

// What any potentials prove under rounding, or 0 if they are malformed.
inline double safe_bound(const Intervals& line, const std::vector<double>& potential, int k) {
  const int n = line.size();
  if (std::ssize(potential) != n + 1 || potential[0] != 0) return 0;
  const double highest = greatest(n + 1, line.threads, [&](int i) {
    return std::abs(potential[i]) < kInfinity ? potential[i] : kInfinity;
  });
  if (highest == kInfinity) return 0;
  const double lowest = -greatest(n + 1, line.threads, [&](int i) { return -potential[i]; });
  const double error = error_factor(line) * (line.error() + rounding(8) * (highest - lowest));
  return potential[n] - k * (largest_excess(line, potential) + error);
}

}  // namespace mssc
