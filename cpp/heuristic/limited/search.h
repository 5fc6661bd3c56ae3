// What the methods of Heuristic do for a problem with limits or outliers.
#pragma once

#include "heuristic/breeding.h"
#include "heuristic/limited/descent.h"

namespace mssc::limited {

// A descent that has yet to assign the points. Without prices, it takes them from the coarse copies.
Descent prepare(const Heuristic& heuristic, Centers centers, Prices prices, Effort& effort);

// A feasible local optimum, unless the goal is out of reach, the repair fails or it is stopped.
std::optional<Descent> try_centers(const Heuristic& heuristic, Centers centers, Prices prices, Goal goal,
                                   Effort& effort);

// Carries a feasible descent on to its end.
Clustering finish(const Heuristic& heuristic, Descent& descent, Effort& effort);

// These three give a feasible clustering even after a stop, if they can.
Clustering from_centers(const Heuristic& heuristic, Centers centers, Effort& effort, Goal goal);
Clustering from_labels(const Heuristic& heuristic, Labels labels, Effort& effort, Goal goal);
Clustering start(const Heuristic& heuristic, Random& random, Effort& effort, Goal goal);

// Where only chains can repair a large problem, good centers are the hardest to meet the limits from. This
// then gives a clustering from any centers, to have one early. Elsewhere it gives none.
Clustering stopgap(const Heuristic& heuristic, Random& random, Effort& effort);

// The best of some changes to `best`, as many as would take about as long as so many plain swaps.
Clustering change(const Heuristic& heuristic, const Clustering& best, int swaps, const Centers& donor,
                  Random& random, Effort& effort);

}  // namespace mssc::limited
