#pragma once

#include "base/random.h"
#include "bounds/sdp/cuts.h"
#include "bounds/sdp/tuning.h"
#include "linalg/dense.h"

namespace mssc {

// Star and clique cuts that Z violates. A thorough search costs more, and keeps longer and shallower stars.
// Unless Z is `whole`, it obeys no cliques and may lack some points.
Cuts separate(const Dense<float>& z, const Problem& problem, bool whole, bool thorough, Random& random,
              int threads);

}  // namespace mssc
