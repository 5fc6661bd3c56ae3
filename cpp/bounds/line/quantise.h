// One exact clustering of a line, with no tree and no evidence, for callers that have thousands of lines.
#pragma once

#include <span>

namespace mssc {

// The values are finite, and the weights at least 0 and not all 0. It writes the centers in ascending order,
// repeating the last if there are too few distinct values, and returns the cost. NaN if rounding hides the
// answer.
double quantise(std::span<const double> values, std::span<const double> weights, std::span<double> centers,
                std::span<int> labels);

}  // namespace mssc
