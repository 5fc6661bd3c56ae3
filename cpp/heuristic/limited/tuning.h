// The measured settings of the heuristic under limits and outliers. None affects whether a bound is true.
#pragma once

namespace mssc::limited::tuning {

// The border.
constexpr int kRanked = 4;             // cheapest bins that a pass finds for each point
constexpr int kLeastBorder = 10;       // points of each bin
constexpr int kMarginSample = 400;     // points of a mean bin, from which its threshold is found
constexpr double kFirstShare = 0.4;    // of the points, while it is not known how many will move
constexpr double kLeastShare = 0.03;   // later, at least,
constexpr double kSharePerMove = 6;    // and this many for each that moved since the last pass
constexpr double kWornBorder = 0.25;   // once this share of it has moved, a new pass is due
constexpr double kFartherOptions = 2;  // times the threshold: a border point's other options
constexpr double kPolishPoints = 600;  // in the border for the chains, at least

// Descents.
constexpr int kMostPasses = 400;     // over all points, in one descent
constexpr int kMostSteps = 30;       // on one border
constexpr int kMostWidenings = 12;   // passes that look for the options without which the limits fail
constexpr double kOvershoot = 1.7;   // times the way to its mean that a center moves; below 2 it still gains
constexpr double kFinalGain = 1e-7;  // relative: a pass that gains less is the last
constexpr double kHope = 12;         // passes at the present rate that a trial may need to beat its rival
constexpr double kDrift = 1e5;       // times the cost or a weight: after more change it is summed afresh
constexpr int kSweeps = 3;           // of the ascent, for each step,
constexpr int kFirstSweeps = 25;     // and for new centers
constexpr double kHighestPrice =
    1e100;  // for a mean load; without a feasible point the ascent would overflow

// Chains.
constexpr int kBranching = 5;      // moves that continue a chain
constexpr int kLongestChain = 24;  // that lowers the cost
constexpr int kChainNodes = 16;    // that are continued, for each first move,
constexpr int kRepairNodes = 200;  // and for each repair, plus some for each bin
constexpr int kRepairNodesPerBin = 4;
constexpr int kRootsPerBin = 12;   // first moves that break a limit, in one round
constexpr int kLongestScan = 60;   // moves that are tried at the end of a chain, for each column
constexpr int kRepairRounds = 40;  // without a new least breach, before the border is widened
constexpr int kRepairBorders = 4;  // and how often it is
constexpr double kBulkBreach = 4;  // mean loads for each range: above this, single moves repair first
constexpr int kMostPolishes = 60;  // rounds of chains

// Coarse copies.
constexpr int kLeastCopy = 500;      // centroids,
constexpr int kCopyPerCluster = 25;  // and for each cluster
constexpr int kSampleSurplus = 3;    // times as many, for a copy made of drawn points

// Trials.
constexpr int kSwapsPerTrial = 8;       // a descent stands for so many of the plain heuristic's swaps
constexpr double kChainGain = 0.1;      // over the points of a mean cluster: the share that chains may gain
constexpr double kRoughGain = 1e-4;     // relative: the tolerance on a copy, for a first clustering
constexpr double kMostImproving = 4e8;  // work, in one call of `improve`
constexpr int kPlainSwaps = 3;          // for each cluster, when the plain heuristic places the centers
constexpr double kTradeShare = 0.25;    // of the trials let two clusters trade ranges, if those differ
constexpr double kCrossShare = 0.3;     // of the others have two parents
constexpr double kPassWeight = 10;  // plain passes that a pass counts as, in the budget of the first phase
constexpr int kMostShaken = 5;      // neighbouring centers that are drawn anew
constexpr int kMostTypes = 64;      // distinct loads that count as groups

}  // namespace mssc::limited::tuning

// What each step adds to Effort::work.
namespace mssc::limited::work {

constexpr double kRankedBin = 2.5;  // keeping a row's cheapest bins: for each bin,
constexpr double kColumn = 0.3;     // and each price of it
constexpr double kGathered = 70;    // a row's test for the border
constexpr double kOption = 50;      // listing an option for the flow or the ascent
constexpr double kArc = 20;         // in a search for a shortest path,
constexpr double kNode = 120;       // and each node that it settles
constexpr double kPush = 300;       // a point along an arc
constexpr double kBreakpoint = 35;  // an option in a line search
constexpr double kSorted = 250;     // a move in the chains' lists
constexpr double kTried = 40;       // a move at the end of a chain,
constexpr double kTriedColumn = 8;  // and each column
constexpr double kStep = 3000;      // starting a step or a pass

}  // namespace mssc::limited::work
