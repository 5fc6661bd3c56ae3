// Random changes to a clustering's centers, which single-point moves cannot make.
#pragma once

#include "base/random.h"
#include "heuristic/local_search.h"

namespace mssc {

// Keeps each of `trials` changes that ends cheaper. `donor` holds k centers to copy from, or none.
// Returns the work done.
double try_swaps(LocalSearch& best, int trials, const Centers& donor, Random& random, const Control& control);

}  // namespace mssc
