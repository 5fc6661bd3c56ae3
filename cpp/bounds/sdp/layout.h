// The relaxation has one matrix, or block, for each kind of cluster. The safe bound trusts this file.
#pragma once

#include "model/problem.h"

namespace mssc {

// Any choice gives a true bound.
struct BlockChoice {
  bool suits(const Problem& problem) const;

  Labels block_of;                // for each cluster. Blocks are numbered from 0, and none is empty
  std::vector<int> ignored = {};  // ascending points, whose loads may go wherever they help
};

struct BlockLayout {
  BlockLayout(const Problem& problem, BlockChoice chosen);

  int size() const { return static_cast<int>(clusters.size()); }
  int rank(int block) const { return clusters[block] - whole; }  // beyond the fixed vector

  BlockChoice choice;
  std::vector<int> clusters;  // how many each block holds
  bool whole;                 // one block holds every point, so it fixes sqrt(w) and obeys clique cuts
  Limits limits;              // with ranges for each block, which each of its clusters meets
};

// Prices for the points' row sums, and multipliers for the limits. Both are empty without such conditions.
struct RowMultipliers {
  std::vector<double> prices;  // n
  std::vector<double> limits;  // blocks x loads x n: positive for the high end, and negative for the low one
};

}  // namespace mssc
