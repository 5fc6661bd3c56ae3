// The problem as the caller states it, and the questions by which a branch divides it.
#pragma once

#include <variant>

#include "model/problem.h"

namespace mssc {

struct Constraints {
  bool leave_out() const { return outliers > 0 || price > 0; }
  Conditions conditions() const {
    return !cannot_link.empty() * kCannotLinks | !limits.empty() * kLimits | leave_out() * kOutliers;
  }

  std::vector<Pair> must_link,
      cannot_link;  // pairs of rows. Must-linked rows are left out together, if at all
  Limits limits = {};
  int outliers = 0;                           // rows to leave out
  double price = 0;                           // or, in a subset, what leaving out a whole row costs,
  std::vector<double> extent = {};            // and how many whole rows each one is
  std::vector<int> kept = {}, left_out = {};  // rows, as branches have decided
};

struct Model {
  Points rows;
  int k = 0;
  Constraints constraints = {};
};

// In each question's `answer`, `group_of` has for each row the point that `labels` speaks of.

// Do two rows share a cluster? Not if they are left out.
struct SameCluster {
  Pair rows;

  bool answer(const Labels& labels, const Labels& group_of, int k) const {
    return labels[group_of[rows.a]] == labels[group_of[rows.b]] && labels[group_of[rows.a]] < k;
  }
  void impose(bool yes, Constraints& on) const {
    (yes ? on.must_link : on.cannot_link).push_back(rows);
    if (yes) on.kept.push_back(rows.a);
  }
  SameCluster renumbered(const std::vector<int>& row_of) const { return {{row_of[rows.a], row_of[rows.b]}}; }
};

// Is a row left out? It may be asked only of an open point.
struct LeftOut {
  int row;

  bool answer(const Labels& labels, const Labels& group_of, int k) const {
    return labels[group_of[row]] == k;
  }
  void impose(bool yes, Constraints& on) const { (yes ? on.left_out : on.kept).push_back(row); }
  LeftOut renumbered(const std::vector<int>& row_of) const { return {row_of[row]}; }
};

// Every clustering answers yes or no, so the two decisions together lose none.
using Question = std::variant<SameCluster, LeftOut>;

}  // namespace mssc
