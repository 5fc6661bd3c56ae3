#pragma once

#include "bounds/center/box_search.h"

namespace mssc {

// `search_boxes` under limits, and as trusted. The proof has one tree for each kind of cluster, and for each
// leaf a shift and multipliers. The goal's gains are without the kinds' bases.
std::optional<BoxProof> search_boxes_under_limits(const Dual& dual, const BoxGoal& goal, int threads,
                                                  const Control& control);

}  // namespace mssc
