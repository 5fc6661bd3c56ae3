#pragma once

#include "base/random.h"
#include "bounds/sdp/cuts.h"
#include "linalg/dense.h"

namespace mssc {

constexpr int kLargestStar = 4;  // members
constexpr double kCutTolerance = 0.015;

// Star and clique cuts that Z violates by more than `tolerance` times its diagonal.
Cuts separate(const Dense<float>& z, const Problem& problem, double tolerance, Random& random, int threads);

}  // namespace mssc
