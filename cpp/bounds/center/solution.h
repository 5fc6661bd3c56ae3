// What the pool's fractional clustering suggests: a clustering, and a pair to branch on.
#pragma once

#include "base/random.h"
#include "bounds/center/dual.h"

namespace mssc {

class CenterSolution {
 public:
  explicit CenterSolution(const Dual& dual);

  // k centers that have large shares and overlap little. Center c is of cluster c's kind.
  Centers round(Random& random) const;

  // The nearest of those for each point, or none for a point that is mostly left out.
  Labels rounded_labels(Random& random) const;

  // The pair to branch on. None if asking `doubtful_point` promises more.
  std::optional<Pair> branching_pair(Random& random) const;

  // The open point whose being left out matters most, with a score like a pair's. That is 0 if there is none.
  std::pair<double, int> doubtful_point() const;

 private:
  std::pair<double, Pair> best_pair(std::span<const int> points,
                                    const std::vector<const Column*>& columns) const;
  std::vector<std::pair<double, Pair>> scored_pairs(Random& random) const;

  const Dual& dual_;
  std::vector<const Column*> support_;
  std::vector<std::vector<int>> members_;
};

}  // namespace mssc
