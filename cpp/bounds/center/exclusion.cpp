#include "bounds/center/exclusion.h"

#include <algorithm>
#include <bit>

namespace mssc {
namespace {

constexpr std::size_t kLargestExact = 20;

// The heaviest independent subset of `open`, with its weight.
std::pair<double, unsigned> best_subset(unsigned open, const unsigned* neighbours, const double* weights) {
  if (open == 0) return {0, 0};
  const int first = std::countr_zero(open);
  const unsigned rest = open & (open - 1);
  auto with = best_subset(rest & ~neighbours[first], neighbours, weights);
  with.first += weights[first];
  with.second |= 1u << first;
  return rest & neighbours[first] ? std::max(with, best_subset(rest, neighbours, weights)) : with;
}

}  // namespace

Exclusion::Exclusion(const Conflicts& conflicts) : points(conflicts.points()) {
  const auto number = [&](int i) {
    return static_cast<int>(std::lower_bound(points.begin(), points.end(), i) - points.begin());
  };
  std::vector<Pair> pairs;
  for (auto [a, b] : conflicts.pairs()) pairs.push_back({number(a), number(b)});
  graph = Conflicts(size(), std::move(pairs));
}

double Exclusion::resolve(const std::vector<double>& terms, std::vector<int>& dropped) const {
  thread_local std::vector<int> place,
      component;  // kept, since this runs for each box and each step of a climb
  place.clear();
  const std::size_t first = dropped.size();
  for (auto [a, b] : graph.pairs()) {
    if (!(terms[a] > 0 && terms[b] > 0)) continue;
    place.resize(size(), -1);
    if (place[a] >= 0) continue;
    component.assign(1, a);
    place[a] = 0;
    for (std::size_t next = 0; next < component.size(); ++next)
      for (int j : graph.of(component[next]))
        if (terms[j] > 0 && place[j] < 0) {
          place[j] = static_cast<int>(component.size());
          component.push_back(j);
        }

    if (component.size() <= kLargestExact) {
      unsigned neighbours[kLargestExact] = {};
      double weights[kLargestExact];
      for (int i : component) {
        weights[place[i]] = terms[i];
        for (int j : graph.of(i))
          if (terms[j] > 0) neighbours[place[i]] |= 1u << place[j];
      }
      const unsigned kept = best_subset((1u << component.size()) - 1, neighbours, weights).second;
      for (int i : component)
        if (!(kept >> place[i] & 1)) dropped.push_back(i);
      continue;
    }
    std::sort(component.begin(), component.end(), [&](int i, int j) { return terms[i] > terms[j]; });
    std::vector<bool> barred(size());
    for (int i : component) {
      if (barred[i]) {
        dropped.push_back(i);
      } else {
        for (int j : graph.of(i)) barred[j] = true;
      }
    }
  }
  double lost = 0;
  for (std::size_t i = first; i < dropped.size(); ++i) lost += terms[dropped[i]];
  return lost;
}

}  // namespace mssc
