// The subset bound's measured settings. None can make a bound false.
#pragma once

#include <cmath>

namespace mssc::subsets {

// Sharing. A point is in so many subsets for its weight, its cost and the smallness of its cluster, each
// relative to the mean.
constexpr double kCopiesForWeight = 0.3;
constexpr double kCopiesForCost = 0.5;
constexpr double kCopiesForRarity = 0.2;
constexpr double kBorderShare = 0.05;   // of the points, that are shared for lying nearest to a border,
constexpr int kMostBorderCopies = 4;    // so many times at most,
constexpr double kBorderTarget = 0.01;  // on rungs that aim below this gap

// Dealing.
constexpr int kSeats = 32;            // the most subsets in one deal
constexpr int kTablePoints = 8000;    // in a table, if that gives
constexpr int kFewestSeats = 8;       // at least so many subsets
constexpr int kUsualSeats = 24;       // and at most so many, before sharing adds some
constexpr double kSharingRoom = 1.3;  // by which sharing swells a table

// Balancing.
constexpr int kSwapsPerCluster = 3;     // that look for a subset's own best centers
constexpr int kMostRivals = 160;        // the latest are kept
constexpr double kRivalWeight = 0.3;    // against the means: many rivals repeat each other
constexpr double kLeastProgress = 0.9;  // a round that leaves more of the overfit is idle,
constexpr int kMostIdleRounds = 3;      // and so many in a row are the last
constexpr double kGoodOverfit = 0.15;   // of the target: below this, balancing ends
constexpr double kBalanceShare = 1;     // of the last table's work for each point, that it may take,
constexpr double kFirstBalance = 0.3;   // or of the usual work on the first rung

// Sketches.
constexpr double kSketchedRung = 2e9;  // usual work of a first rung, from which sketches stand in for it,
constexpr double kSketchedGap = 0.3;   // unless the gap is below this already
constexpr double kSketchDelay = 4;     // times its work, that the root may go without any bound,
constexpr double kLeastDelay = 2e9;    // or this work
constexpr double kLongPass =
    2.5e7;  // work of a pass of the heuristic, from which one comes before its population
constexpr int kLeastBlock = 96;       // points,
constexpr int kBlockPerCluster = 10;  // or so many for each cluster,
constexpr double kFreeSketch = 1e8;   // or as many as this work allows
constexpr int kPriceSteps = 3;        // of Newton's method
constexpr double kHighestGain = 2;    // of a mean cluster's cost in a block: the first gain that is tried,
constexpr int kTriedGains = 10;       // each half the last,
constexpr int kSampledTiles = 8;      // on so many vectors of points
constexpr int kSketchTasks = 256;     // for the threads, at most
constexpr double kSketchedPointWork = 300, kPairWork = 1.5, kPairCoordinateWork = 0.15;

// The ladder.
constexpr int kMostClusters = 300;     // with more, one step on a subset could not be stopped within a second
constexpr int kLeastPoints = 48;       // in a subset at first,
constexpr int kPointsPerCluster = 16;  // or so many for each cluster
constexpr int kMostGrowths = 4;        // on one rung,
constexpr double kGrowth = 1.5;        // each by this factor,
constexpr double kMostOverfit = 0.5;   // while their overfit exceeds this share of the target
constexpr double kMostFirstOverfit = 0.35;    // (on the first rung, where size costs little),
constexpr double kMostRoughOverfit = 1;       // (and on one that aims only at kFirstTarget,
constexpr double kRoughGap = 0.07;            // whose subsets each get this gap at least),
constexpr double kPoorRung = 0.7;             // and after a rung that left more than this share of the gap
constexpr double kFirstTarget = 0.096;        // a root reaches this in a few iterations, even on noise
constexpr double kTighten = 4;                // of the gap, from one rung to the next
constexpr double kLeastTighten = 0.7;         // of the target, if the last rung missed it
constexpr double kFinalShare = 0.9;           // of the gap that closes the root: the last target
constexpr double kLastLeap = 2.5;             // a target within this factor of that one becomes it
constexpr double kLeastGapShare = 0.3;        // of the target, that a subset's own gap may take
constexpr double kWorkBetweenReports = 1000;  // for each point, as a report takes a pass over all
constexpr double kProposalPause = 0.3;        // of the work so far, between two proposals to the heuristic

// Solving. Narrow subsets go to the SDP, and wide ones to the center bound.
constexpr const char *kNarrowMethod = "sdp", *kWideMethod = "center";
constexpr int kWidePoints = 1500;           // in a wide subset at first,
constexpr int kWidePointsPerCluster = 100;  // or so many for each cluster
constexpr int kLeastWideSubsets = 4;        // fewer are not worth a probe,
constexpr int kMostWideDimensions = 8;      // nor are more effective dimensions
constexpr int kWideNodes = 50;              // for a wide subset; a narrow one gets only its root
constexpr double kRungWork = 4;             // a narrow rung takes about so many times the work of the last
constexpr double kLeapWork = 1.6;           // a wide rung aims as far as so many times the work will take it
constexpr double kFirstLeapEnd =
    0.005;                       // but from far above, only to here: one probe cannot foresee branching
constexpr double kPatience = 4;  // times the usual work, or the last rung's, after which a subset stops

// Side conditions.
constexpr double kPriceRoom = 1.5;      // an outlier's price is at most so many times the dearest kept row's
constexpr double kPriceDrift = 0.02;    // it follows the incumbent if that has moved it by this share
constexpr double kUnlimitedGap = 0.03;  // of what the limits cost: the gap to which the subsets go
constexpr double kUnlimitedSearch = 0.2;  // of their work, for the heuristic without limits

// For each point, what the SDP tends to take on narrow subsets.
inline double usual_work(int k, double gap) { return 3e4 * k * std::pow(0.08 / gap, 0.6); }

constexpr double kMemoryShare = 0.35;  // for the subsets that are being solved; the heuristic holds some too

// A little more memory than solving a subset takes.
constexpr double bytes_for(double points, int d) { return points * (64 * points + 12'000 + 40 * d); }

// Two subsets that share some points. Beyond that, the whole is no dearer.
constexpr int most_points(int n) { return n / 2 + n / 8; }

}  // namespace mssc::subsets
