// Must-links shrink a problem: each group of rows becomes one weighted point.
#pragma once

#include "model/model.h"

namespace mssc {

struct Reduction {
  Reduction(const Points& rows, int k, const Constraints& constraints);

  // Takes the rows' own memory if they need no merging, and otherwise leaves them as they are.
  static Reduction taking(Points& rows, int k, const Constraints& constraints);

  // The bound for the rows that follows from a bound for `problem`, whatever was rounded on the way.
  double lift(double bound) const;

  // Whether links and counting rule out every clustering. Nothing else may then be used.
  bool contradictory() const;

  // If the decisions leave k groups and nothing open: their labels. Otherwise none.
  Labels only_clustering() const;

  Problem problem;
  Labels group_of;             // for each row; groups are numbered by their lowest row
  std::vector<int> first_row;  // for each group
  double constant = 0;         // the cost inside the kept groups, and the price of those left out
  double displacement = 0;     // how far rounding may have moved the centroids
  double relative_error = 0;   // of `constant` and of the groups' weights, fees and rows

 private:
  void settle_outliers(const Constraints& constraints, const std::vector<Pair>& apart);

  bool decisions_clash_ = false;
};

// Pairs of equal rows that no constraint names, as many as leave k groups. Some optimum keeps them together.
// None under a side condition for which that is not known, or if `bytes` would not hold the merged copy.
std::vector<Pair> find_duplicates(const Model& model, double bytes, int threads = 1);

// Moves coordinates towards zero where that rounds nothing, so that centroids round less.
void remove_offsets(Points& rows);

}  // namespace mssc
