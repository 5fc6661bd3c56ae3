// Turns any dual point into a bound that holds under rounding. It trusts only cuts.h and `clique_floor`.
#pragma once

#include <optional>

#include "base/control.h"
#include "bounds/evidence.h"
#include "bounds/sdp/cuts.h"

namespace mssc {

// It defines the matrix G = min(cost + the cuts' multiples, unit * ceiling); see docs/bounds.md.
struct DualPoint {
  Cuts cuts;
  std::vector<float> ceiling;  // the lower triangle, by rows
  double unit;
  // Estimates of G's k - 1 least eigenpairs on the complement of sqrt(w). Errors only weaken the bound.
  std::vector<double> values;   // ascending
  std::vector<double> vectors;  // one after the other
  double estimate;              // the bound if they were exact

  Evidence evidence() &&;
};

// The wanted bound less a margin for rounding, or nothing if the dual point is malformed or too weak.
// With a bound, `factor` receives the Cholesky factor that proved it.
std::optional<double> safe_bound(const Problem& problem, const DualPoint& dual, double wanted, int threads,
                                 const Control& control, Scratch<double>* factor = nullptr);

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
