// The checker's search over the runs of sorted points in one dimension.
#pragma once

#include <span>

#include "base/control.h"

namespace mssc::checker {

// At least 0, and at least f[j] - f[i] - (the cost of the points i to j - 1) for all i < j. It is safe under
// rounding, does not depend on `threads`, and is infinite if `control` stops it.
double greatest_excess(std::span<const double> x, std::span<const double> weights, std::span<const double> f,
                       int threads, const Control& control);

}  // namespace mssc::checker
