// Inequalities that hold for Z_ij = 1 / w(C) of every clustering.
#pragma once

#include <span>

#include "model/problem.h"

namespace mssc {

constexpr int kLargestStar = 4;  // members, in the cuts that are separated

// A star cut is   sum_j Z_aj - Z_aa - sum_{j<h} Z_jh <= 0   for its apex a and members j, h.
// A clique cut has k + 1 members and no apex:   -sum_{j<h} Z_jh <= -clique_floor.
struct Cut {
  static constexpr int kClique = -1;
  int apex;
  std::span<const int> members;  // ascending

  // Calls visit(i, j, sign) for each term: the apex's diagonal, its spokes, then the members' pairs.
  template <class Visit>
  void for_each_term(const Visit& visit) const {
    if (apex != kClique) {
      visit(apex, apex, -1);
      for (int j : members) visit(std::max(apex, j), std::min(apex, j), 1);
    }
    for (std::size_t a = 1; a < members.size(); ++a)
      for (std::size_t b = 0; b < a; ++b) visit(members[a], members[b], -1);
  }
};

struct Cuts {
  int size() const { return static_cast<int>(apexes.size()); }
  Cut operator[](int c) const {
    return {apexes[c], {points.data() + starts[c], points.data() + starts[c + 1]}};
  }
  void add(Cut cut, double multiplier = 0) {
    apexes.push_back(cut.apex);
    for (int j : cut.members) points.push_back(j);
    starts.push_back(static_cast<int>(points.size()));
    multipliers.push_back(multiplier);
  }
  void append(const Cuts& others) {
    for (int c = 0; c < others.size(); ++c)
      starts.push_back(static_cast<int>(points.size()) + others.starts[c + 1]);
    apexes.insert(apexes.end(), others.apexes.begin(), others.apexes.end());
    points.insert(points.end(), others.points.begin(), others.points.end());
    multipliers.insert(multipliers.end(), others.multipliers.begin(), others.multipliers.end());
  }

  std::vector<int> apexes, starts{0}, points;
  std::vector<double> multipliers;
};

// Two of any k + 1 points share a cluster, which leaves out at least the k - 1 lightest points, and
// weighs no more than its limits allow. Rounded down.
double clique_floor(const Problem& problem);

// The cuts after each point i has become point groups[i]. One that would repeat a point is dropped.
Cuts merge_cuts(const Cuts& cuts, const Labels& groups);

}  // namespace mssc
