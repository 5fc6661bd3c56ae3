// Small weighted copies of the points, on which every set of centers costs about what it does on the whole.
// A few far rows can deserve a cluster of their own, so both kinds of copy keep such rows as they are.
#pragma once

#include "base/control.h"
#include "heuristic/effort.h"
#include "model/blocks.h"

namespace mssc {

// For few dimensions: the centroid of each block, but the rows themselves of the loosest blocks.
Points coarsen_by_blocks(const Points& points, const Blocks& blocks);

// For many, where centroids would shrink towards the mean: about `size` rows, drawn by their cost in a rough
// clustering and by the smallness of their cell in it. Empty after a stop.
Points coarsen_by_sampling(const Points& points, int k, int size, const Control& control, Effort& effort);

}  // namespace mssc
