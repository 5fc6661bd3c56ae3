// The center bound's measured settings. None can make a bound false. docs/bounds.md has a glossary.
#pragma once

namespace mssc {

struct Pace {
  double stiffness;  // of the shares, in a mean cluster's cost times the smoothing
  double proximal;   // the weight of staying near the present prices
  int steps;         // of L-BFGS
};

// The outlook has settled once this many rounds close less than this share of what it lacks.
struct Patience {
  int rounds;
  double share;
};

// With triples, many more centers are nearly best and a round costs several times as much.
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
  int stall_window;  // the fewest rounds over which the guesses must have stalled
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
                         .rounds_between_roundings = 2,
                         .stall_window = 8};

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
                           .rounds_between_roundings = 10,
                           .stall_window = 12};

// Taking turns with other bounds.
constexpr double kPlanarShare = 30, kShareDecay = 0.3;  // in two effective dimensions, and for each one more,
constexpr int kMostDimensions = 10;                     // up to here
constexpr double kLead = 2e8, kLeadPerPoint = 1500;     // work, for each unit of share

// The start.
constexpr int kCoarseBlocks = 1000, kCoarseBlocksPerCluster = 60;  // more than both start from a coarse copy
constexpr double kCoarseGap = 1e-5;        // the finest for that copy, and its least gain worth taking over
constexpr double kFirstInexactness = 0.3;  // of a cold start
constexpr int kFirstRounding = 3, kFirstProof = 14;             // rounds, after a cold start
constexpr int kCoarseFirstRounding = 8, kCoarseFirstProof = 4;  // and after a coarse one

// Operations: for each multiplication that a step or a box search counts, for each column and coordinate of a
// point, and for a round.
constexpr double kStepWork = 1.25, kBoxWork = 1.2, kColumnWork = 2.3, kRoundWork = 8e5;

// The ascent.
constexpr double kHingeWidth = 3;         // in its point's scale times the smoothing
constexpr double kTrust = 0.3;            // the most that a price rises in one round, relative
constexpr int kMostShifts = 10;           // steps of mean shift from one start
constexpr int kMostSwapsPerCluster = 12;  // that the heuristic tries after a rounding
constexpr double kLpShortfall = 1e-6,
                 kLpRadius = 1e-3;  // relative: when the LP steps in, and how far it moves
constexpr int kMostLps = 3;
constexpr int kMostRateSteps = 60;  // towards the outliers' rate, in one evaluation

// When a node has stalled. Room is in allowances.
constexpr double kSurplus = 0.12;    // the room that a box search needs
constexpr double kRoom = 0.2;        // and that with the noise in the gains
constexpr int kPatientRounds = 150;  // after these, slow progress ends a node even if it is unsteady
constexpr double kColdTrust = 2.5,
                 kCutTrust = 3;         // the outlook counts once the shortfall is within so many deficits
constexpr double kHopelessPoints = 50;  // a branch gains about one point's cost: this many take 2^50 nodes
constexpr int kFewestHopeless = 8000;   // points

// Proofs.
constexpr int kDearDimensions = 4;  // from here, at this gap or more, and up to this round, a node waits
constexpr double kRoomyGap = 5e-4;  // until its guess is this many allowances past the goal
constexpr int kRoomRounds = 25;
constexpr double kWantedRoom = 0.8;
constexpr double kClosingSlack = 0.1;    // in allowances, of a search that should close the node
constexpr int kClosingRetries = 3;       // of such a search
constexpr double kReportedLag = 2.5;     // a search reports the centers within this many lags of the best
constexpr double kAscentPerProof = 1.5;  // work between two searches, in units of the last one
constexpr int kMostSurprises = 40,
              kMostMisses = 3;       // searches that fall short: with a better center, and without
constexpr int kLevellingPasses = 3;  // a pass falls short where a term reaches zero

// Cuts and branching.
constexpr int kLeastCutClusters = 16, kMostCutDimensions = 4, kMostCutPoints = 30000;
constexpr double kLeastCutDeficit = 2;  // in points' costs
constexpr int kRoundsBetweenCuts = 3;
constexpr double kFadedToll = 0.3;        // in hinge widths: below this a triple is dropped
constexpr float kLeastViolation = 0.04f;  // of a new triple
constexpr double kCutInexactness = 0.25,
                 kCutChildInexactness = 0.16;  // in deficits: with new cuts, and in a child
constexpr double kChildInexactness = 0.6;      // in shortfalls, without cuts
constexpr int kTrials = 5;                     // pairs that are tried before branching, where nodes are dear
constexpr Pace kTrialPace{0.55, 0.05, 20};

}  // namespace mssc
