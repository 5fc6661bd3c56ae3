// The ascent's measured settings. With triples, many more centers are nearly best and a round costs several
// times as much, so it moves differently.
#pragma once

#include "bounds/center/ascent.h"

namespace mssc {

// The outlook has settled once this many rounds close less than this share of what it lacks.
struct Patience {
  int rounds;
  double share;
};

struct Tactics {
  Pace pace, last_pace;      // the last is for when the outlook is past the goal
  double decay, last_decay;  // of the inexactness, in each round
  double lag_share;          // the inexactness stays above this share of the pool's lag,
  double shortfall_share;    // and above this share of the shortfall
  double resolution;         // of gains, in a mean cluster's cost times the inexactness
  double climbs;             // for each unit of share in the pool
  int most_idle;             // rounds, for a column without a share
  Patience cold, warm;       // by how the node started
  double slack;              // of a proof that cannot close the node, as a share of the shortfall
  int retries;               // of such a proof, when it is the node's last
  int first_warm_proof;      // round
  int rounds_between_roundings;
};

constexpr Tactics kPlain{.pace = {0.12, 0.05, 35},
                         .last_pace = {0.12, 0.05, 35},
                         .decay = 0.8,
                         .last_decay = 0.8,
                         .lag_share = 1,
                         .shortfall_share = 0,
                         .resolution = 0.35,
                         .climbs = 20,
                         .most_idle = 12,
                         .cold = {3, 0.2},
                         .warm = {1, 0.4},
                         .slack = 0.04,
                         .retries = 0,
                         .first_warm_proof = 4,
                         .rounds_between_roundings = 2};

constexpr Tactics kCutting{.pace = {0.55, 0.05, 55},
                           .last_pace = {0.15, 0.3, 40},
                           .decay = 0.95,
                           .last_decay = 0.85,
                           .lag_share = 0.4,
                           .shortfall_share = 0.03,
                           .resolution = 1.1,
                           .climbs = 8,
                           .most_idle = 8,
                           .cold = {7, 0.04},
                           .warm = {3, 0.1},
                           .slack = 0.15,
                           .retries = 1,
                           .first_warm_proof = 7,
                           .rounds_between_roundings = 10};

}  // namespace mssc
