#pragma once

#include "bounds/bound.h"

namespace mssc {

// The Peng-Wei semidefinite relaxation, tightened with cuts.
std::unique_ptr<Relaxation> make_sdp_relaxation();

// The memory that solving a node of this problem takes.
double sdp_bytes(const Problem& problem);

}  // namespace mssc
