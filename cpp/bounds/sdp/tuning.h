// The SDP's tuning values. They decide how soon a bound is reached, and never whether it is true.
#pragma once

namespace mssc::sdp {

constexpr int kMostPoints = 8000;  // beyond this, subsets give a useful bound much sooner
constexpr int kMostVectors =
    700;  // about 2 k, or n: with more, an iteration could not be stopped in a second

// ADMM
constexpr double kFinestSingleGap = 2e-5;  // finer gaps need double precision
constexpr double kRelaxation = 1.6;        // the length of a step; 1 is plain ADMM
constexpr double kFirstPenalty = 1.2;      // times what one more cluster would gain
constexpr double kLeastPenalty = 0.35;     // of the first penalty: a smaller one loses the cuts
constexpr double kMostPenalty = 1.6;       // a larger one swells the rank
constexpr double kPenaltyBias = 0.7;       // of the penalty under which primal and dual travel equally far
constexpr int kSweeps = 2;                 // over the cuts, in each iteration
constexpr int kShardTerms = 15000;  // of the cuts, times the square of the shards that are swept side by side
constexpr int kMostShards = 4;
constexpr double kStiffness = 0.22;       // the extra penalty on a diagonal entry, times the point's leverage
constexpr double kMostStiffness = 80;     // the most that this multiplies the penalty by
constexpr double kSlope = 1.5;            // of Z_ii in the matrix that is projected, over the leverage
constexpr double kLeverageMemory = 0.95;  // the share of a leverage that outlasts an iteration
constexpr double kLightCluster = 0.07;    // of the average weight: below this, prices are solved for
constexpr double kPriceStep = 0.4;        // the share of a row sum's error that this removes in an iteration

// Limits and outliers
constexpr int kMostBlocks = 16;
constexpr double kMostEntries = 2e7;  // of all blocks together, if there are several
constexpr int kThreadedPoints = 64;   // from here on, blocks are worked on side by side
constexpr double kWeightless = 1e-6;  // of the mean weight: the loads of lighter points are ignored
constexpr double kRowDamping = 2;     // of a dense row's step. Two rows move each entry, so less is unstable
constexpr double kLeastSlope = 0.5;   // of a load's sum, as a share of that of the weights
constexpr int kRowPasses = 2;         // over a point's dense rows, in each iteration
constexpr double kAbsent = 0.01;      // a row sum below this counts as none
constexpr double kUndecided =
    0.1;  // a point that is both kept and left out by this much is branched on first

// Eigenvectors
constexpr double kActiveShare = 0.3;    // of the weak ones, that an iteration refines at first
constexpr int kFullEvery = 12;          // one iteration in this many searches among the residuals in any case
constexpr double kSmallResidual = 0.1;  // of an eigenvalue: below this, a step along the residual will do
constexpr double kResidualStep = 0.8;   // its length, where 1 is the power method
constexpr int kFirstSpares = 3;         // tracked beyond the rank
constexpr int kPointsPerSpare = 400;    // and one more for this many points
constexpr int kRankPerSpare = 14;       // and for this many in the rank
constexpr int kMostSpares = 24;         // what that may grow to on few points
constexpr int kWholeTiles = 256;        // from this many points on, widths are rounded up to whole tiles
constexpr double kLeastDistance = 0.25;  // of a diagonal entry from the eigenvalues, in the preconditioner
constexpr double kRoughGap = 1e-3;       // from here up, single precision serves for estimates

// Limits raise many diagonal entries to the eigenvalues' threshold, and their eigenvectors come and go
constexpr int kCrowdedSpares = 8;            // in place of kFirstSpares
constexpr double kCrowdedDistance = 0.02;    // in place of kLeastDistance, over the penalty
constexpr double kRankMemory = 0.995;        // the share of the tracked ones that outlasts an iteration
constexpr double kCrowdedMemory = 0.98;      // in place of kLeverageMemory
constexpr double kCrowdedStiffness = 0.12;   // and of kStiffness
constexpr double kCrowdedSurcharge = 0.375;  // of kSurcharge
constexpr int kCrowdedPatience = 2;          // times kFarWindow

// Rounds
constexpr int kFirstRound = 8;            // iterations before the first separation at a root
constexpr int kRoundGrowth = 3;           // each round has this many more
constexpr int kShortRound = 10;           // iterations between separations
constexpr int kLongRound = 16;            // the same at a root of many points
constexpr int kLongRoundPoints = 128;     // how many that is
constexpr int kLongestRound = 28;         // what it grows to later, without limits,
constexpr int kLongestRoundPoints = 512;  // on this many
constexpr int kLastSteps = 7;             // if no more look enough for the proof, they follow a round at once
constexpr double kAim = 0.95;             // of the allowance: the gap that the last iterations aim at
constexpr double kSurcharge = 2e-3;       // on the incumbent at first, as a share of its cost
constexpr double kFineGap = 6e-5;    // below this it starts at a third, since what it distorts would show
constexpr int kSurchargeLead = 4;    // it starts this many rounds before the shortfall would fall below it
constexpr int kSurchargeWindow = 6;  // rounds over which its effect is judged
constexpr double kSurchargeStall = 0.8;  // it shrinks if they leave this share of the shortfall

// Ending. A node stalls if a window of rounds leaves some share of its shortfall.
constexpr int kWindow = 3;                // the shortest window
constexpr double kStall = 0.75;           // that share
constexpr int kIncumbentWindow = 8;       // the same at a node that holds the incumbent
constexpr double kIncumbentStall = 0.85;  // there and at a root
constexpr int kRootWindow = 10;           // at a root
constexpr int kPointsPerRound = 40;       // where this many points add a round
constexpr int kFarWindow = 4;             // at a root that is more than a point's cost short
constexpr double kFarStall = 0.87;        // and the share there
constexpr double kBranchGain = 0.03;      // of a point's cost: what branching gains for the work of a round
constexpr double kNearlyClosed = 0.2;     // of a point's cost: a root this near does not branch at once
constexpr int kMostRestarts = 2;          // after a stall, where branching would not help

// Cuts. Depths are shares of the apex's diagonal entry.
constexpr double kCutTolerance = 0.015;  // the least violation of a star
constexpr double kLeastSpoke = 0.15;     // the least entry between the apex and a first member
constexpr double kLeastGain = 0.02;      // what one more member must add
constexpr double kQuickGain = 0.27;      // in a quick search, what a third or fourth must add
constexpr double kQuickGrowth = 0.4;     // and what any must add, as a share of the depth so far
constexpr int kQuickAttempts = 7;        // stars grown at each apex
constexpr int kThoroughAttempts = 16;    // the same in a thorough search
constexpr double kReward = 1.7;  // further attempts for each unit of depth found, and one at most for a star
constexpr int kQuickBlocks = 8;  // of 16 points, among which a star finds its members
constexpr int kThoroughBlocks = 32;  // the same in a thorough search
constexpr double kFewCuts = 7;       // for each point: once a search finds fewer, the rest are thorough
constexpr int kCliqueSpacing = 3;    // one point in this many starts a clique
constexpr int kLargestClique = 16;   // beyond this a cut is too dense for what it gives

// Proofs
constexpr int kQuickPoints = 2000;    // up to here a bound can still be made safe after a stop
constexpr int kMostRefinements = 12;  // of the dual matrix's eigenvectors, before a factorisation
constexpr int kFirstReport = 13;      // the round of the first quick bound, where rounds are short
constexpr int kReportLead = 4;        // it is skipped if this many more rounds look enough for the proof
constexpr double kWorkPerReport = 5;  // of the iterations, in factorisations
constexpr int kFirstProbe = 5;        // the round before which few eigenvectors are missed
constexpr double kReportSlack = 0.1;  // the share of the shortfall that a quick bound gives up
constexpr int kRetries = 2;           // of a root's last bound, after probes
constexpr int kFewestProbes = 16;     // vectors that look for missed eigenvectors: one for 32 points
constexpr int kMostProbes = 64;

}  // namespace mssc::sdp
