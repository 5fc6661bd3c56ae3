#pragma once

#include "base/control.h"
#include "bounds/center/dual.h"

namespace mssc {

// `ascend` under limits. It also updates the columns' multipliers, and the kinds' bases.
// The prices may move `boldness` times as far as the pace allows.
double ascend_under_limits(Dual& dual, double smoothing, const Pace& pace, double boldness, double upper,
                           int threads, const Control& control);

// Sets each kind's base so that its columns gain `mean` on average.
void align_kinds(Dual& dual, double mean);

}  // namespace mssc
