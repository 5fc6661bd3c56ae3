// First centers, each drawn by its squared distance from those before it.
#pragma once

#include "base/control.h"
#include "base/random.h"
#include "heuristic/effort.h"
#include "model/blocks.h"

namespace mssc {

// k-means++, keeping the best of a few candidates for each center. After a stop the rest are random rows.
Centers seed_one_by_one(const Problem& problem, const Blocks& blocks, Random& random, const Control& control,
                        Effort& effort);

// Seeds, and the rows that are nearest to each.
struct Cells {
  Centers seeds;
  Labels labels;
  std::vector<double> costs;  // by row
};

// Draws about `count` seeds in a few passes over the rows, several in each, as k-means|| does. A stop leaves
// fewer, and the labels unfinished.
Cells seed_in_rounds(const Points& points, int count, int rounds, Random& random, const Control& control,
                     Effort& effort);

// Adds rows from all over the data until there are k centers.
void fill_with_rows(const Points& points, int k, Random& random, Centers& centers);

}  // namespace mssc
