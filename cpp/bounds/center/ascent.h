// Raises the bound over the pool's centers alone.
#pragma once

#include "base/control.h"
#include "bounds/center/dual.h"
#include "linalg/lp.h"

namespace mssc {

// One proximal step on a smoothed form of the bound. It updates the prices, the tolls, and the columns'
// shares and gains. `smoothing` is relative to the points' scales; the result is biased by about its square.
// Returns the work done, in multiplications.
double ascend(Dual& dual, double smoothing, const Pace& pace, double upper, int threads,
              const Control& control);

// The same step without smoothing, as a linear program, with each price moving by at most `radius` times
// its scale. False if the program is too large or was not solved.
bool ascend_by_lp(Dual& dual, double radius, const LpSolver& solve_lp);

}  // namespace mssc
