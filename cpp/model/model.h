// The problem as the caller states it, and the questions by which a branch divides it.
#pragma once

#include <variant>

#include "model/problem.h"

namespace mssc {

struct Constraints {
  Conditions conditions() const { return cannot_link.empty() ? 0 : kCannotLinks; }

  std::vector<Pair> must_link, cannot_link;  // pairs of rows
};

struct Model {
  Points rows;
  int k = 0;
  Constraints constraints = {};
};

// Do two rows share a cluster?
struct SameCluster {
  Pair rows;

  // `group_of` has, for each row, the point that `labels` speaks of.
  bool answer(const Labels& labels, const Labels& group_of) const {
    return labels[group_of[rows.a]] == labels[group_of[rows.b]];
  }
  void impose(bool yes, Constraints& on) const { (yes ? on.must_link : on.cannot_link).push_back(rows); }
  SameCluster renumbered(const std::vector<int>& row_of) const { return {{row_of[rows.a], row_of[rows.b]}}; }
};

// Every clustering answers yes or no, so the two decisions together lose none.
using Question = std::variant<SameCluster>;

}  // namespace mssc
