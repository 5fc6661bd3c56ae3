#include "bounds/sdp/cuts.h"

#include <algorithm>
#include <numeric>

namespace mssc {

double clique_floor(const Problem& problem) {
  std::vector<double> w = problem.points.w;
  std::sort(w.begin(), w.end());
  double heaviest = std::accumulate(w.begin() + problem.k - 1, w.end(), 0.0);
  const Limits& limits = problem.limits;
  for (int r = 0; r < limits.count; ++r) {
    double room = 1, density = 0;  // the most load in a cluster, and the most weight for each unit of it
    for (int c = 0; c < problem.k; ++c) room = std::max(room, limits.of(c)[r].high);
    for (int i = 0; i < problem.points.n; ++i)
      density =
          limits.load(i)[r] > 0 ? std::max(density, problem.points.w[i] / limits.load(i)[r]) : kInfinity;
    heaviest = std::min(heaviest, room * (density + kUnderflow));
  }
  return (1 - rounding(w.size() + 2.0)) / heaviest;
}

Cuts merge_cuts(const Cuts& cuts, const Labels& groups) {
  Cuts merged;
  std::vector<int> members;
  for (int c = 0; c < cuts.size(); ++c) {
    const int apex = cuts[c].apex == Cut::kClique ? Cut::kClique : groups[cuts[c].apex];
    members.clear();
    for (int j : cuts[c].members) members.push_back(groups[j]);
    std::sort(members.begin(), members.end());
    if (std::adjacent_find(members.begin(), members.end()) == members.end() &&
        !std::binary_search(members.begin(), members.end(), apex))
      merged.add({apex, members}, cuts.multipliers[c]);
  }
  return merged;
}

}  // namespace mssc
