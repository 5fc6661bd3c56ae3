#pragma once

#include <span>
#include <vector>

#include "base/random.h"

namespace mssc {

struct Drawn {
  int index;
  double chance;  // that it had of being drawn
};

// Draws about `count` distinct indices, in ascending order, with chances in proportion to the scores. An
// index whose chance would pass 1 is certain, and leaves the other draws to the rest. The draws are evenly
// spaced, so a run of indices whose chances add up to 1 is never missed.
std::vector<Drawn> draw_by_score(std::span<const double> scores, int count, Random& random, int threads = 1);

}  // namespace mssc
