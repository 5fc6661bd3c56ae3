// The problem as the caller states it, and the questions by which a branch divides it.
#pragma once

#include <variant>

#include "model/problem.h"

namespace mssc {

struct Corners {
  std::vector<double> low, high;
};

// A limit on the number of clusters whose means lie in a box. A mean's coordinates are its offset from the
// weighted mean of all rows, times each axis. Low faces are outside, and high ones inside.
struct CenterCount {
  std::vector<double> axes;  // r x d
  Corners box;               // with infinite faces where it is open
  int most;
  bool more = false;  // then the number is above `most` instead
};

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
  // Also from branches, the root's first. A bound may ignore them, and no heuristic needs to meet them.
  std::vector<CenterCount> counts = {};
};

struct Model {
  Points rows;
  int k = 0;
  Constraints constraints = {};
};

// A clustering, to which questions are put.
struct Witness {
  int label(int row) const { return labels[group_of[row]]; }

  const Problem& problem;
  const Labels& labels;    // of the problem's points
  const Labels& group_of;  // for each row, its point
  Centers offsets = {};    // of the clusters' means from that of all points, once a question has needed them
};

// Do two rows share a cluster? Not if they are left out.
struct SameCluster {
  Pair rows;

  bool answer(const Witness& by) const {
    return by.label(rows.a) == by.label(rows.b) && by.label(rows.a) < by.problem.k;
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

  bool answer(const Witness& by) const { return by.label(row) == by.problem.k; }
  void impose(bool yes, Constraints& on) const { (yes ? on.left_out : on.kept).push_back(row); }
  LeftOut renumbered(const std::vector<int>& row_of) const { return {row_of[row]}; }
};

// Does a box hold the means of at most so many clusters?
struct FewCenters {
  CenterCount count;

  // Rounding may misplace a mean that is next to a face, so the bounds of both children allow for that.
  bool answer(Witness& by) const;
  void impose(bool yes, Constraints& on) const {
    on.counts.insert(on.counts.begin(), count)->more = !yes;  // paths are read from the leaf up
  }
  FewCenters renumbered(const std::vector<int>&) const { return *this; }
};

// Every clustering answers yes or no, so the two decisions together lose none.
using Question = std::variant<SameCluster, LeftOut, FewCenters>;

}  // namespace mssc
