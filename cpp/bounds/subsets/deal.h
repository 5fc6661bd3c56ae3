// Splits points into subsets that each resemble the whole (after Croella, Piccialli and Sudoso).
#pragma once

#include "bounds/node.h"

namespace mssc::subsets {

// Deals out the points and shares of `stock` to `count` parts, which have no proof yet.
std::vector<Part> deal(const NodeTask& task, const Part& stock, int count);

}  // namespace mssc::subsets
