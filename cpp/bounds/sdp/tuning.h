// The SDP's tuning values. They decide how soon a bound is reached, and never whether it is true.
#pragma once

namespace mssc::sdp {

constexpr int kMostPoints = 8000;  // beyond this, subsets give a useful bound much sooner

// ADMM
constexpr double kFinestSingleGap = 2e-5;  // finer gaps need double precision
constexpr double kRelaxation = 1.7;        // the length of a step; 1 is plain ADMM
constexpr double kLeastPenalty = 0.25;     // of the first penalty: a smaller one loses the cuts
constexpr double kMostPenalty = 2;         // a larger one swells the rank
constexpr double kPenaltyBias = 0.7;       // of the penalty under which primal and dual travel equally far
constexpr double kActiveShare = 0.2;       // of the weak eigenvectors, that an iteration refines at first
constexpr int kFirstSpares = 4;            // eigenvectors tracked beyond the rank
constexpr int kMostSpares = 24;            // what that may grow to on few points
constexpr int kSweeps = 2;                 // over the cuts, in each iteration

// Rounds
constexpr int kShortRound = 10;        // iterations between separations
constexpr int kLongRound = 16;         // the same at a root of many points
constexpr double kSurcharge = 2.5e-3;  // on the incumbent at first, as a share of its cost
constexpr int kSurchargeWindow = 6;    // rounds over which its effect is judged

// Cuts. Depths are shares of the apex's diagonal entry.
constexpr double kCutTolerance = 0.015;  // the least violation of a star
constexpr double kLeastSpoke = 0.15;     // the least entry between the apex and a first member
constexpr double kLeastGain = 0.02;      // what one more member must add
constexpr int kAttempts = 16;            // stars grown at each apex
constexpr int kStarsPerApex = 10;        // of those, the most that are kept
constexpr int kMostUses = 2;             // of one member at one apex
constexpr int kLargestClique = 16;       // beyond this a cut is too dense for what it gives

// Proofs
constexpr int kQuickPoints = 2000;    // up to here a bound can still be made safe after a stop
constexpr int kMostRefinements = 12;  // of the dual matrix's eigenvectors, before a factorisation
constexpr int kProbes = 16;           // the fewest vectors that look for missed eigenvectors

}  // namespace mssc::sdp
