#include "bounds/sdp/cuts.h"

#include <algorithm>
#include <numeric>

namespace mssc {

double clique_floor(const Problem& problem) {
  std::vector<double> w = problem.points.w;
  std::sort(w.begin(), w.end());
  return (1 - rounding(w.size() + 2.0)) / std::accumulate(w.begin() + problem.k - 1, w.end(), 0.0);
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
