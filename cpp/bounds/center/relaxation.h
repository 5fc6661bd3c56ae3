#pragma once

#include "bounds/bound.h"
#include "model/spectrum.h"

namespace mssc {

// The set-partitioning bound, by a dual ascent over centers. `allowance` is the gap, as a cost.
std::unique_ptr<Relaxation> make_center_relaxation(const Points& root, const Spectrum& spectrum,
                                                   double allowance);

// The memory that solving a node of this problem takes.
double center_bytes(const Problem& problem);

}  // namespace mssc
