// Slow, plain answers that share no code with the solver.
#pragma once

#include <algorithm>
#include <cmath>

#include "model/problem.h"

namespace mssc::reference {

// Calls visit(labels) for each way to split n points into exactly k non-empty clusters.
template <class Visit>
void for_each_clustering(int n, int k, const Visit& visit) {
  Labels labels(n);
  const auto extend = [&](const auto& self, int i, int used) -> void {
    if (n - i < k - used) return;
    if (i == n) return void(visit(labels));
    for (labels[i] = 0; labels[i] <= std::min(used, k - 1); ++labels[i])
      self(self, i + 1, std::max(used, labels[i] + 1));
  };
  extend(extend, 0, 0);
}

inline double cost(const Points& points, const Labels& labels, int k) {
  double total = 0;
  for (int c = 0; c < k; ++c)
    for (int t = 0; t < points.d; ++t) {
      double weight = 0, sum = 0;
      for (int i = 0; i < points.n; ++i)
        if (labels[i] == c) {
          weight += points.w[i];
          sum += points.w[i] * points.row(i)[t];
        }
      if (weight == 0) return kInfinity;
      for (int i = 0; i < points.n; ++i)
        if (labels[i] == c) total += points.w[i] * std::pow(points.row(i)[t] - sum / weight, 2);
    }
  return total;
}

inline bool together(const Labels& labels, const std::vector<Pair>& pairs) {
  return std::all_of(pairs.begin(), pairs.end(), [&](Pair pair) { return labels[pair.a] == labels[pair.b]; });
}

inline bool apart(const Labels& labels, const std::vector<Pair>& pairs) {
  return std::all_of(pairs.begin(), pairs.end(), [&](Pair pair) { return labels[pair.a] != labels[pair.b]; });
}

}  // namespace mssc::reference
