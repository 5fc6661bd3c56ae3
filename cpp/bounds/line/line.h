// One dimension: clusters are intervals, and dynamic programming finds the best.
#pragma once

#include "base/control.h"
#include "bounds/evidence.h"
#include "model/problem.h"

namespace mssc {

struct LineSolution {
  Labels labels;     // empty on a stop, or if rounding got in the way
  double bound = 0;  // safe; extreme outliers or weights can leave it short of the labels' cost
  Evidence evidence;
};

LineSolution solve_line(const Points& points, int k, double gap, const Control& control);

}  // namespace mssc
