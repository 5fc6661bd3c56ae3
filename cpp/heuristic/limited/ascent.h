// Prices for limits that are no flow: coordinate ascent on the dual of the assignment LP.
#pragma once

#include "heuristic/limited/border.h"

namespace mssc::limited {

// Each sweep sets each price in turn so that its sum comes nearest to where it belongs. The border's points
// choose their cheapest options. False if some range was out of the options' reach, or after a stop.
bool ascend(Border& border, const Partition& partition, Prices& prices, int sweeps, const Control& control,
            Effort& effort);

}  // namespace mssc::limited
