// What a fractional solution Z = F F' suggests: a clustering, and a question to branch on.
#pragma once

#include <optional>

#include "base/control.h"
#include "base/random.h"
#include "linalg/dense.h"
#include "model/model.h"

namespace mssc {

// The sum of w_j Z_ij: how much of point i the clusters hold.
double row_sum(const Dense<float>& z, const Points& points, int i);

struct SdpSolution {
  // From each block's factor.
  void set(std::vector<Dense<float>> factors, int threads);

  // k-means on the rows of F, which coincide within a cluster when Z is a clustering. Empty if
  // it keeps too few points.
  Labels round(const Problem& problem, Random& random, const Control& control) const;

  std::optional<Question> question(const Problem& problem) const;

  Dense<float> f;               // the blocks' factors, side by side
  std::vector<Dense<float>> z;  // for each block

 private:
  double kept(const Problem& problem, int i) const;
  std::optional<Pair> branching_pair(const Problem& problem) const;
};

}  // namespace mssc
