// Ward's method: fewer clusters from more, knowing only their means and weights.
#pragma once

#include "base/control.h"
#include "heuristic/effort.h"
#include "model/problem.h"

namespace mssc {

// What the cost rises by if two clusters, given as points, become one.
MSSC_INLINE double merging_cost(const Points& means, int a, int b) {
  const double share = means.w[b] / (means.w[a] + means.w[b]);
  return means.w[a] * share * squared_distance(means.row(a), means.row(b), means.d);
}

// Merges the cheapest pair until k are left. After a stop it drops the last ones instead.
Centers merge_down(Points means, int k, const Control& control, Effort& effort);

}  // namespace mssc
