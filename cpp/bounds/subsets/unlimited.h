// Limits say nothing about a subset, since the others can make up for it. Nor can they be priced by cluster,
// since each subset would give the highest price to its smallest one. So the subsets bound the problem
// without limits, and resemble that problem's own best clustering.
#pragma once

#include "bounds/bound.h"

namespace mssc::subsets {

// Runs what `begin` starts on the task's problem without its limits, and passes the proofs on.
std::unique_ptr<Attempt> without_limits(NodeTask& task, const Survey& survey, const Attempter& begin);

}  // namespace mssc::subsets
