// Small weighted copies of the points, on which every set of centers costs about what it does on the whole.
// A few far rows can deserve a cluster of their own, so both kinds of copy keep such rows as they are.
#pragma once

#include "base/control.h"
#include "base/random.h"
#include "heuristic/effort.h"
#include "model/blocks.h"

namespace mssc {

// The rows, sorted by label.
std::vector<int> rows_by_cell(const Labels& labels, int cells, int threads);

// For few dimensions: the centroid of each block, but the rows themselves of the loosest blocks.
Points coarsen_by_blocks(const Points& points, const Blocks& blocks);

// For many, where centroids would shrink towards the mean: about `size` rows, drawn by their cost in a rough
// clustering and by the smallness of their cell in it. Empty after a stop.
Points coarsen_by_sampling(const Points& points, int k, int size, const Control& control, Effort& effort);

// The parts of those two, which the copies of a problem with limits share.
void append(Points& points, const double* x, double w);
std::vector<bool> loose_blocks(const Blocks& blocks, const Points& centroids);

struct Scored {
  std::vector<int> rows;       // cell by cell. None after a stop
  std::vector<double> scores;  // in that order
};
Scored score_rows(const Points& points, int k, Random& random, const Control& control, Effort& effort);

}  // namespace mssc
