#pragma once

#include "bounds/center/start.h"

namespace mssc {

// The pair whose two decisions raise the outlook most in one step of the ascent, from `start`.
Pair best_by_trial(const std::vector<Pair>& pairs, const Problem& problem, const CenterStart& start,
                   const NodeTask& task);

}  // namespace mssc
