// Under limits or outliers: a copy of a large problem with one point for each block, from which to start.
#pragma once

#include "bounds/center/dual.h"
#include "model/reduction.h"

namespace mssc {

// It lacks the points that the dual leaves out, which would drag their blocks away. Any others may be left
// out at `rate`.
Reduction coarse_copy(const Dual& dual, double rate);

// Stands in for the copy's incumbent: about the labels, and what they cost beyond the blocks' own scatter.
Clustering coarse_incumbent(const Dual& dual, const Points& coarse, const Labels& labels);

}  // namespace mssc
