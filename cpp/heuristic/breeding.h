// Centers to descend from, made out of clusterings that are known to be good.
#pragma once

#include "heuristic/heuristic.h"
#include "heuristic/limited/descent.h"

namespace mssc {

// What is kept of a local optimum.
struct Member {
  Member() = default;
  Member(const Clusters& clusters, Random& random, Effort& effort);
  Member(const limited::Descent& descent, Random& random, Effort& effort);

  double cost = kInfinity;
  Points means;
  std::vector<Pair> costly;  // rows drawn by their cost, each with its cluster: places for a new center
  limited::Prices prices;
};

// What it would cost to move each center of `a` to the nearest of `b`. Too little after a stop.
double displacement(const Member& a, const Member& b, const Control& control);

// A cross of the two parents, or a mutation of the first. Empty after a stop.
Centers breed(const Heuristic& heuristic, const Member& first, const Member& second, Random& random,
              Effort& effort);

}  // namespace mssc
