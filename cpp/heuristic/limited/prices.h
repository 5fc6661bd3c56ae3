// For the bounds: what the limits are worth to a clustering.
#pragma once

#include "base/control.h"
#include "heuristic/effort.h"
#include "model/problem.h"

namespace mssc {

// The duals of the LP that assigns the points to fixed centers. At these prices point i is cheapest where
// that LP puts it: in cluster c for w_i |x_i - c|^2 + fee_i + sum_r limits[c * count + r] load_ir, or left
// out for `rate` times its rows.
struct LimitPrices {
  std::vector<double> limits;  // k x Limits::count. Positive where `high` binds, and Range::most is finite
  double rate = kInfinity;     // infinite if no open point can be left out
};

// Center c takes the ranges of cluster c. Exact for sizes or one demand without cannot-links, and otherwise
// close. Nothing may rely on them for a proof. It takes a few passes over the points, and a stop leaves them
// rough.
LimitPrices limit_prices(const Problem& problem, const Centers& centers, const Control& control,
                         Effort& effort);

}  // namespace mssc
