// The limits, laid out like the blocks. With a multiplier m for each limit, a cluster with center c gains at
// most
//   sum_r Range::most(m_r) + sum_i max(0, l_i - m . a_i - w_i |x_i - c|^2),   where a_i are point i's loads.
#pragma once

#include "model/blocks.h"

namespace mssc {

// Clusters with equal limits.
struct Kind {
  // The most that the multipliers times a cluster's sums can be.
  double most(const double* multipliers) const;

  std::vector<int> clusters;
  std::vector<Range> ranges;
  double base = 0;  // taken off its columns' gains, so that those of all kinds can be compared
};

// Each limit is scaled by a power of two that brings its loads near 1. So a multiplier is about a price.
struct Loads {
  Loads(const Problem& problem, const Blocks& blocks);

  const double* block(int b) const { return a.data() + static_cast<std::size_t>(b) * count * kLanes; }

  // m . a, for one slot.
  double charge(int slot, const double* multipliers) const;

  int count;
  double error;  // relative, of a term. It is as large as the checker's, which then closes the same boxes.
  std::vector<double> factors;  // by limit
  std::vector<Kind> kinds;
  Aligned<double> a;                   // blocks x count x kLanes
  Aligned<double> w;                   // by slot; 0 for one that no cluster may hold
  Aligned<double> low, high;           // count x padded(blocks): of the loads in each block
  Aligned<double> lightest, heaviest;  // padded(blocks)
};

// Which blocks a center can reach at some prices.
class Horizon {
 public:
  Horizon(const Blocks& blocks, const Loads& loads, const Aligned<double>& prices);

  // Lists at least the blocks with a term above -margin, where `boost` is taken off each squared distance
  // and each multiplier may be off by `reach`. Safe under rounding.
  void list(const double* center, double boost, const double* multipliers, double reach, double margin,
            std::vector<int>& near) const;

 private:
  const Blocks& blocks_;
  const Loads& loads_;
  Aligned<double> highest_;  // price, by block
};

}  // namespace mssc
