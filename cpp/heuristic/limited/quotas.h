// Under fairness, a cluster's size gives a range for the count of each group in it. So once the sizes are
// chosen, the assignment is a flow, which meets even exact shares.
#pragma once

#include "heuristic/limited/flow.h"

namespace mssc::limited {

// Whether each column of loads singles out one type at most, as fairness and sizes do without must-links.
bool has_quotas(const Bins& bins);

// Chooses possible sizes near the partition's, and the border's cheapest options for them. False if it finds
// none that meet the limits.
bool meet_quotas(Border& border, const Partition& partition, const Prices& prices, const Control& control,
                 Effort& effort);

}  // namespace mssc::limited
