// With a penalty for each cluster in place of their number, the best split of a line is a shortest path whose
// lengths obey the Monge inequality. Some penalty gives exactly k clusters, and the path's potentials prove
// the bound. The time does not depend on k.
#pragma once

#include "base/control.h"
#include "bounds/line/intervals.h"

namespace mssc {

struct Split {
  Labels labels;  // by ascending center; empty after a stop, or if rounding hides the answer
  std::vector<double> potential;
};

// Makes the line's sums wider if their rounding could take up much of the relative `gap`.
Split best_split(Intervals& line, int k, double gap, const Control& control);

}  // namespace mssc
