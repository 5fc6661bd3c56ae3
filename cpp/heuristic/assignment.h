// Assigning points to fixed centers under cannot-links. Only points that have a cannot-link are relabelled.
#pragma once

#include "base/control.h"
#include "linalg/lp.h"
#include "model/problem.h"

namespace mssc {

// COP-k-means' step: each point takes the nearest center that is still allowed. False at a dead end.
bool assign_greedily(const Problem& problem, const Centers& centers, Labels& labels);

// Rounds the assignment LP. False if that dead-ends too.
bool assign_by_lp(const Problem& problem, const Centers& centers, const LpSolver& solve_lp, Labels& labels);

// Exchanges two labels along chains of cannot-links where that pays. Returns whether any did.
bool exchange_chains(const Problem& problem, const Centers& centers, Labels& labels, const Control& control);

// About what `assign_greedily` or `exchange_chains` takes, in the units of Effort.
double work_to_assign(const Problem& problem);

}  // namespace mssc
