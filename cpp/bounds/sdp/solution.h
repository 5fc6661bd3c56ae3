// What a fractional solution Z = F F' suggests: a clustering, and a pair to branch on.
#pragma once

#include <optional>

#include "base/control.h"
#include "base/random.h"
#include "linalg/dense.h"
#include "model/problem.h"

namespace mssc {

struct SdpSolution {
  void set(Dense<float> factor, int threads);

  // k-means on the rows of F, which coincide within a cluster when Z is a clustering.
  Labels round(const Problem& problem, Random& random, const Control& control) const;

  std::optional<Pair> branching_pair(const Problem& problem) const;

  Dense<float> f, z;
};

}  // namespace mssc
