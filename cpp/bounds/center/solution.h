// What the pool's fractional clustering suggests: a clustering, and a pair to branch on.
#pragma once

#include "base/random.h"
#include "bounds/center/dual.h"

namespace mssc {

class CenterSolution {
 public:
  explicit CenterSolution(const Dual& dual);

  // k centers that have large shares and overlap little.
  Centers round(Random& random) const;

  // Up to `count` pairs to branch on, from different places, the most promising first.
  std::vector<Pair> branching_pairs(std::size_t count, Random& random) const;

 private:
  std::pair<double, Pair> best_pair(std::span<const int> points,
                                    const std::vector<const Column*>& columns) const;
  std::vector<std::pair<double, Pair>> scored_pairs(Random& random) const;

  const Dual& dual_;
  std::vector<const Column*> support_;
  std::vector<std::vector<int>> members_;
};

}  // namespace mssc
