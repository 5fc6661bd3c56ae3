#pragma once

#include "base/random.h"
#include "bounds/sdp/cuts.h"
#include "bounds/sdp/tuning.h"
#include "linalg/dense.h"

namespace mssc {

constexpr int kLargestStar = 4;  // members

// Star and clique cuts that Z violates by more than `tolerance` times its diagonal.
Cuts separate(const Dense<float>& z, const Problem& problem, double tolerance, Random& random, int threads);

}  // namespace mssc
