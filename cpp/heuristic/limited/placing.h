// Centers to descend from, under limits and outliers.
#pragma once

#include "heuristic/breeding.h"

namespace mssc::limited {

// Points drawn by their weight. None lies far out, so every cluster can take load from the others.
Centers drawn_centers(const Problem& problem, Random& random);

// Random rows, or the plain heuristic's seeds or clustering for the rows that those would keep.
Centers seeds(const Heuristic& heuristic, Random& random, Effort& effort);

// The plain heuristic's swaps, from these centers and on the rows that they would keep.
Centers swap_freely(const Heuristic& heuristic, const Centers& centers, Random& random, Effort& effort);

// A new number for each cluster, so that the larger ones get the higher ranges.
std::vector<int> match_ranges(const Problem& problem, const Labels& labels);

// The same for centers, by the points that are nearest to each.
Centers match_ranges(const Problem& problem, const Centers& centers, Effort& effort);

// Each center takes the prices of the parent's nearest one.
Prices inherit_prices(const Bins& bins, const Member& parent, const Centers& centers, Effort& effort);

}  // namespace mssc::limited
