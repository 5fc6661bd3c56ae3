// Chooses a branch by trying one step of the ascent in each child.
#pragma once

#include "bounds/center/start.h"

namespace mssc {

using Candidate = std::variant<Pair, RegionSplit>;

// Whether trials on this dual run on a coarse copy, where only regions can be tried.
bool has_coarse_trials(const Dual& dual);

// The candidate whose two decisions raise the outlook most, from `start`. Adds to `work`.
Candidate best_by_trial(const std::vector<Candidate>& candidates, const Dual& dual, const CenterStart& start,
                        const NodeTask& task, double& work);

}  // namespace mssc
