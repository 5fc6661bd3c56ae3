#pragma once

#include "base/random.h"
#include "bounds/sdp/cuts.h"
#include "bounds/sdp/tuning.h"
#include "linalg/dense.h"

namespace mssc {

// Star and clique cuts that Z violates. A thorough search costs more, and keeps longer and shallower stars.
Cuts separate(const Dense<float>& z, const Problem& problem, bool thorough, Random& random, int threads);

}  // namespace mssc
