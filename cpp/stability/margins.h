#pragma once

#include "model/problem.h"

namespace mssc::stability {

// For each row of x, the squared distance to the nearest center but its own, less that to its own. It is
// infinite for one center, and NaN for a negative label.
void find_margins(std::span<const double> x, std::span<const int> labels, const Centers& centers,
                  double* margins, int threads);

}  // namespace mssc::stability
