#pragma once

#include "bounds/sdp/layout.h"

namespace mssc {

// A block for each kind of cluster. If that takes too many, the most similar kinds share one.
Labels choose_blocks(const Problem& problem);

// Points so light that the ADMM could not tell in which cluster their loads are.
std::vector<int> weightless_points(const Problem& problem);

}  // namespace mssc
