// Turns any dual point into a bound that holds under rounding. It trusts only cuts.h and layout.h.
#pragma once

#include <optional>

#include "base/control.h"
#include "bounds/charge.h"
#include "bounds/evidence.h"
#include "bounds/sdp/cuts.h"
#include "bounds/sdp/layout.h"

namespace mssc {

// It defines the matrix G = min(cost + the multiples of the cuts and dense rows, unit * ceiling); see
// docs/bounds.md.
struct DualBlock {
  Cuts cuts;
  std::vector<float> ceiling;  // the lower triangle, by rows
  // Estimates of G's least eigenpairs, on the complement of the fixed vector. Errors only weaken the bound.
  std::vector<double> values;   // ascending
  std::vector<double> vectors;  // one after the other
  double estimate;              // the block's part of the bound if they were exact
};

struct DualPoint {
  std::vector<DualBlock> blocks;
  double unit;
  double estimate;
  BlockChoice choice;
  RowMultipliers rows = {};
  const Charge* charge = nullptr;  // part of the cost that is bounded

  Evidence evidence(double wanted) &&;  // once `safe_bound` has granted that
};

// The wanted bound less a margin for rounding, or nothing if the dual point is malformed or too weak.
// With a bound, `factors` receives the blocks' Cholesky factors that proved it.
std::optional<double> safe_bound(const Problem& problem, const DualPoint& dual, double wanted, int threads,
                                 const Control& control, std::vector<Scratch<double>>* factors = nullptr);

// What the prices add to the bound, rounded down.
double priced_constant(const Problem& problem, const std::vector<double>& prices);

// The cost matrix sqrt(w_i w_j) |x_i - x_j|^2 / 2.
class CostRows {
 public:
  explicit CostRows(const Points& points);

  // The first `count` entries of row i.
  void write(int i, int count, double* row) const;

 private:
  const Points& points_;
  Aligned<double> blocks_, root_;  // the points in blocks of 16, by coordinate; the roots of their weights
};

}  // namespace mssc
