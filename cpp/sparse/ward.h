#pragma once

#include "base/control.h"
#include "model/problem.h"

namespace mssc::sparse {

// Merges clusters down to `count` by Ward's rule, and returns the new number of each. `gram` holds the
// products of their weighted sums. Once stopped, it merges any.
Labels merge_by_ward(std::vector<double> gram, std::vector<double> weights, int count,
                     const Control& control);

}  // namespace mssc::sparse
