// Turns any iterate of the ADMM into a bound that holds under rounding.
#pragma once

#include <optional>

#include "base/control.h"
#include "bounds/evidence.h"
#include "bounds/sdp/cuts.h"
#include "linalg/dense.h"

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

// The wanted bound less a margin for rounding, or nothing if the dual point does not support it.
// With a bound, the vectors in `probes` turn towards the least eigenvectors, found or missed.
std::optional<double> safe_bound(const Problem& problem, const DualPoint& dual, double wanted, int threads,
                                 const Control& control, std::vector<double>* probes = nullptr);

// Row i of the cost matrix sqrt(w_i w_j) |x_i - x_j|^2 / 2, up to the diagonal.
void cost_row(const Points& points, int i, double* row);

}  // namespace mssc
