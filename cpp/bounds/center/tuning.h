// The center bound's measured settings. None can make a bound false. docs/bounds.md has a glossary.
#pragma once

#include <cstddef>

namespace mssc {

struct Pace {
  double stiffness;  // of the shares, in a mean cluster's cost times the smoothing
  double proximal;   // the weight of staying near the present prices
  int steps;         // of L-BFGS, with its preconditioner
};

struct RentPace {
  double stride;    // of a rent, against that of a price
  double proximal;  // as in Pace
};

// The outlook has settled once this many rounds close less than this share of what it lacks.
struct Patience {
  int rounds;
  double share;
  double margin = 0;  // in allowances: what it is taken to lack besides, where a narrow proof is slow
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
  double surplus;            // in allowances: the room that a box search needs
  int retries;               // of such a proof, when it is the node's last
  int first_warm_proof;      // round
  int rounds_between_roundings;
  int stall_window;             // the fewest rounds over which the guesses must have stalled
  int rounds_between_cuts = 0;  // 0 for none
};

constexpr Tactics kPlain{.pace = {0.12, 0.05, 12},
                         .last_pace = {0.12, 0.05, 12},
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
                         .surplus = 0.12,
                         .retries = 0,
                         .first_warm_proof = 4,
                         .rounds_between_roundings = 2,
                         .stall_window = 8};

constexpr Tactics kCutting{.pace = {0.55, 0.05, 30},
                           .last_pace = {0.15, 0.3, 25},
                           .decay = 0.95,
                           .last_decay = 0.85,
                           .lag_share = 0.05,
                           .shortfall_share = 0.03,
                           .resolution = 2,
                           .climbs = 8,
                           .most_idle = 8,
                           .cold = {7, 0.04},
                           .warm = {1, 0.13, 0.15},
                           .slack = 0.15,
                           .surplus = 0.04,
                           .retries = 1,
                           .first_warm_proof = 30,
                           .rounds_between_roundings = 10,
                           .stall_window = 12,
                           .rounds_between_cuts = 2};

// On many points a round is dear, and the root's proof is often what the solve ends with.
constexpr Tactics kCuttingMany = [] {
  Tactics tactics = kCutting;
  tactics.pace = {0.4, 0.05, 20};
  tactics.shortfall_share = 0.1;
  tactics.most_idle = 5;
  tactics.cold = {4, 0.06};
  tactics.warm = {1, 0.13};
  tactics.decay = 0.85;
  tactics.first_warm_proof = 6;
  tactics.slack = 0.08;
  return tactics;
}();

// Gaps are wider, and the proof at a node that branches is often what the solve ends with.
constexpr Tactics kLimited = [] {
  Tactics tactics = kPlain;
  tactics.pace.steps = tactics.last_pace.steps = 35;  // there is no preconditioner
  tactics.most_idle = 6;
  tactics.cold = {3, 0.1};
  tactics.warm = {1, 0.05};
  tactics.slack = 0.03;
  tactics.retries = 1;
  tactics.first_warm_proof = 8;
  tactics.rounds_between_roundings = 4;
  return tactics;
}();

constexpr double kFrameShare =
    1e-6;  // of the cost, in the components that a frame leaves out at the usual gap

// Taking turns with other bounds.
constexpr double kPlanarShare = 30, kShareDecay = 0.3;  // in two effective dimensions, and for each one more,
constexpr int kMostDimensions = 10;                     // up to here
constexpr double kLead = 2e8, kLeadPerPoint = 1500;     // work, for each unit of share
constexpr double kDearestSearch = 1e11, kLeastShare = 2;       // below this predicted work, its least share
constexpr double kAffordableSearch = 1.2e10, kSearchLead = 3;  // and below this its least lead, in searches

constexpr int kSlotsAtOnce = 1 << 14;  // for one thread, in a plain pass over the points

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
constexpr double kHingeWidth = 3;                        // in its point's scale times the smoothing
constexpr double kTrust = 0.3;                           // the most that a price rises in one round, relative
constexpr double kBranchTrust = 0.5, kBranchStride = 3;  // the same for a branch's points; and their stride
constexpr int kMostShifts = 10;                          // steps of mean shift from one start
constexpr double kScoutShare = 0.25;  // of the last box search's work, that scouts get in each round
constexpr double kScoutWay = 0.65;    // the most that one moves towards its point
constexpr int kPointScouts = 3;       // one in so many goes all the way
constexpr int kFewestScouts = 5, kMostScouts = 400;
constexpr int kMostSwapsPerCluster = 12;  // that the heuristic tries after a rounding
constexpr double kLpShortfall = 1e-6,
                 kLpRadius = 1e-3;  // relative: when the LP steps in, and how far it moves
constexpr int kMostLps = 3;
constexpr int kMostRateSteps = 60;  // towards the outliers' rate, in one evaluation
constexpr double kRoundingShare = 0.1,
                 kMostRoundingShare = 0.5;  // of a root's work, for each point's cost that it lacks

// The ascent's preconditioner.
constexpr double kCrowdRadius = 0.6;     // in the root of a column's mean term for each unit of weight
constexpr double kHingeCurvature = 0.5;  // along one price, in units of a hinge's at its middle
constexpr double kMostMetricWork = 40;   // for setting it up, in evaluations
constexpr int kStepsWithoutMetric = 3;   // for each step with it

// When a node has stalled. Room is in allowances.
constexpr double kSurplus = 0.12;    // past the goal, for an outlook that is sure to close the node
constexpr double kRoom = 0.2;        // that a box search needs, with the noise in the gains
constexpr int kPatientRounds = 150;  // after these, slow progress ends a node even if it is unsteady
constexpr double kColdTrust = 2.5,
                 kCutTrust = 3;  // a root's outlook counts once the shortfall is within so many deficits
constexpr double kHopelessPoints = 50;  // a branch gains about one point's cost: this many take 2^50 nodes
constexpr int kFewestHopeless = 8000;   // points

// Proofs.
constexpr int kDearDimensions = 4;  // from here, at this gap or more, and up to this round, a node waits
constexpr double kRoomyGap = 5e-4;  // until its guess is this many allowances past the goal
constexpr int kRoomRounds = 25;
constexpr double kWantedRoom = 0.8;
constexpr double kCheapGap = 5e-3;  // below this, and without limits, searches in so many dimensions are dear
constexpr double kFirstSlack = 0.4;    // of the first dear search, in place of Tactics::slack
constexpr int kScoutingRounds = 12;    // it waits for so many rounds,
constexpr double kScoutingWork = 0.7;  // or for this share of its predicted work,
constexpr double kQuietLag = 0.003;    // or until the pool's lag is this share of the allowance
constexpr double kSearchGrowth = 5;    // in its work, what a search beyond kMostCutDimensions earns the next
constexpr double kClosingSlack = 0.1;  // in allowances, of a search that should close the node
constexpr double kReportedLag = 2.5;   // a search reports the centers within this many lags of the best
constexpr int kClosingRetries = 3, kCutClosingRetries = 8;  // of such a search; under cuts they cost little
constexpr double kSpareRoom = 0.85;      // of the room, that a search under cuts leaves for its retries
constexpr double kAscentPerProof = 1.5;  // work between two searches, in units of the last one
constexpr int kMostSurprises = 40,
              kMostMisses = 3;  // searches that fall short: with a better center, and without
// A node that branches proves only a gap below this share of the one that it inherits. Without cuts it also
// proves a deficit below so many allowances, and with cuts nothing once it inherits less than so many.
constexpr double kWorthProving = 0.55, kNearlyClosed = 0.5, kLeastCutGap = 5;
constexpr double kLargeRise = 0.03;  // of the bound, which is worth proving however poor the incumbent is
constexpr int kLevellingPasses = 3;  // a pass falls short where a term reaches zero

// Skimming.
constexpr double kSkimCaution = 0.12, kClosingSkimCaution = 0.25;  // see BoxGoal
constexpr double kSkimSlack = 2, kSkimMargin = 3;  // above and below the level, in the smoothing's bias

// Under limits. Softness is a hinge's width in its point's scale.
constexpr double kLimitedCredit = 1.15;           // as kColdTrust
constexpr double kLimitedChildInexactness = 0.2;  // as kChildInexactness
constexpr double kSmallLag = 0.02,
                 kQuickDecay = 0.3;  // in shortfalls; and of the inexactness, below that lag
constexpr double kSteadyShare = 0.5,
                 kLeastProgress = 0.002;  // of the last round's progress, and of the deficit
constexpr double kBolder = 4,
                 kBoldest = 1e4;  // the factor on a step while progress is steady: in one round, and in all
constexpr double kDeepestFall = 30;  // of a column's gain in one measurement, in the sum of the scales
constexpr double kRoughSlack = 0.02, kRoughStep = 3;  // of the first search, relative; and how it shrinks
constexpr double kLimitedTrust = 1;          // the most that a price moves in one round, in its scale
constexpr double kKnapsackTolerance = 1e-3;  // of a column's gain during a step, in hinge widths
constexpr double kPrecision = 0.05;          // of a column's exact gain, in resolutions
constexpr double kSharpening = 4,
                 kLeastSoftness = 1e-12;  // by which the softness falls towards an exact gain
constexpr double kLeastReach = 0.1;       // of a multiplier, in the points' scale
constexpr int kFewBlocks = 8;             // which every center is taken to reach
constexpr int kMostNewtonSteps = 30, kMostGatherings = 60, kMostResolutions = 4;  // for one center
constexpr double kBoxSoftness = 1;  // in roots of what the boost adds, relative to a cluster's scale
constexpr int kMostBoxShifts = 4;   // steps that move a box's center away from the mean
constexpr double kShiftOvershoot = 1.3, kLeastShiftGain = 0.3;  // in what the box's bound has to fall
constexpr double kSideShare = 0.05;   // of a side's square, that counts wherever the mean is
constexpr double kLargestKept = 0.8;  // share of a side, if a slab is cut off
constexpr double kPeelMargin = 1.5;   // around the mean, in how far it is expected to move
constexpr unsigned kMostBarred = 12;  // splits on cannot-links above a box
constexpr double kCellShare = 0.02;   // centers are reported once within this share of their cluster's cost
constexpr int kMostFinds = 30;        // in one part of a search, beyond k
constexpr double kTallyWork = 100, kBoxOverheadWork = 1000;  // multiplications: for a pass, and for a box

// Branching on regions.
constexpr double kLeastRegionDeficit = 1;       // in points' costs: below this, pairs do better
constexpr double kLeastRegionFraction = 0.002;  // by which a number of centers must miss a whole one
constexpr double kWeakerChild = 0.62;           // its exponent in a region's score
constexpr double kLeastRegionScore = 1e-3;      // in deficits
constexpr std::size_t kRegionSeeds = 24;        // columns around which regions are tried,
constexpr double kRegionRadii[] = {0.11, 0.23, 0.41, 0.67,
                                   1.03, 1.7,  3.1,  6.1};       // in the points' mean distance from a center
constexpr double kGapShares[] = {0.07, 0.23, 0.49, 0.77, 0.93};  // where half-spaces end between two columns
constexpr RentPace kRentPace{15, 8}, kLimitedRentPace{1, 1e-4};
constexpr double kCountStiffness = 0.1;  // as in Pace, relative to the shares'
constexpr double kRentShare = 0.25;      // of a box's looseness: a rent in doubt above this cuts it at a face
constexpr double kCrossingShare = 2;     // of the columns that a child copies to the other side
constexpr int kFewRegionPoints = 10000;  // up to here cases run side by side,
constexpr std::size_t kMostRuns = 8;     // so many at most
constexpr double kCaseWork = 10;         // for one round, in units of the root's work
constexpr double kRegionChoiceWork = 2e4;       // for each column
constexpr double kRegionHeuristicShare = 0.15;  // of the work
constexpr double kReportGrowth = 1.15;          // of the work, between two reports of all the evidence
constexpr double kMostRegionBytes = 3e8, kRegionMemoryShare = 0.15;  // for a tree, and of the memory limit
constexpr double kBelowRootWork = 200;  // for the tree of a node below the root, in units of its own ascent

// Regions without limits.
constexpr int kFewestRegionPoints = 100, kSmallNode = 500;  // points
constexpr double kLeastRegionGain = 0.5;                    // that they must promise, in points' costs,
constexpr double kLeastSmallRegionGain = 1.5;               // and on a small node, where pairs are cheap
constexpr double kRegionReach = 6;         // clusters, whose part of the deficit a branch or two may close
constexpr int kMostRegionDimensions = 4;   // of the frame
constexpr std::size_t kMostRegions = 40;   // on one path
constexpr Patience kRentPatience{2, 0.1};  // without cuts, since a new rent takes rounds to find
constexpr int kBoxDraws = 100, kRegionTrials = 4;    // boxes that are scored, and that are tried
constexpr double kOpenFaces = 0.2, kMostAspect = 4;  // of a drawn box: a share, and a ratio of its sides
constexpr double kCountSpread = 0.2;                 // by which its number of centers may miss a half
constexpr double kLeastFaceRoom = 1e-5;              // between two columns, as a share of the points' extent
constexpr double kLeastBoxDifference = 0.4;          // in centers, between two boxes that are tried

// Cuts and branching.
constexpr int kLeastCutClusters = 16, kMostCutDimensions = 4, kMostCutPoints = 300000;
constexpr int kStratumPoints = 3000,
              kStratumPointsPerCluster = 60;  // at least, among which triples are sought
constexpr double kWeightJitter = 1;  // the most by which a weight is raised when strata are formed, relative
constexpr double kCutBytes = 2500, kCutMemoryShare = 0.25;  // for each point, and of the memory limit at most
constexpr double kLeastDearDeficit = 0.3;  // the same in more dimensions than that, where nodes are dear
constexpr double kLeastCutDeficit = 2;     // in points' costs
constexpr int kPointsPerSearch = 2;        // for a triple
constexpr int kPointsPerLaterSearch = 4;   // on many points, once there are triples
constexpr int kSearchesPerRun = 400;       // that one thread takes, where there are few strata
constexpr double kFadedToll = 0.2;         // in hinge widths: below this a triple is dropped
constexpr float kLeastViolation = 0.02f;   // of a new triple
constexpr double kCutInexactness = 0.25,
                 kCutChildInexactness = 0.25;                // in deficits: with new cuts, and in a child
constexpr double kChildInexactness = 0.6;                    // in shortfalls, without cuts
constexpr int kSettlingSteps = 4, kCoarseRegionTrials = 16;  // on a coarse copy: before the trials, and boxes
constexpr double kCoarseTrialInexactness = 4;                // there, against a child's
constexpr Pace kTrialPace{0.55, 0.05, 25};

}  // namespace mssc
