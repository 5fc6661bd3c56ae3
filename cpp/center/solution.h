// What the pool's fractional clustering suggests: a clustering, and a pair to branch on.
#pragma once

#include <optional>

#include "base/random.h"
#include "center/dual.h"

namespace mssc {

class CenterSolution {
 public:
  explicit CenterSolution(const Dual& dual);

  // k centers that have large shares and overlap little.
  Centers round(Random& random) const;

  std::optional<Pair> branching_pair(Random& random) const;

 private:
  const Dual& dual_;
  std::vector<const Column*> support_;
  std::vector<std::vector<int>> members_;
};

}  // namespace mssc
