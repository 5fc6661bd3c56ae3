#pragma once

#include "bounds/bound.h"

namespace mssc {

// An attempt under limits. Where `ascend` leaves a wide gap, it branches on the number of centers in regions,
// and runs `ascend` on each case. All that is one node and one piece of evidence to the search, so
// the node limit holds for each such tree by itself.
std::unique_ptr<Attempt> branch_on_regions(NodeTask& task, Attempter ascend, const Settings& settings);

}  // namespace mssc
