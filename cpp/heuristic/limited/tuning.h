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
constexpr int kMostPasses = 400;       // over all points, in one descent
constexpr int kMostSteps = 30;         // on one border
constexpr double kRecolorSteps = 200;  // for each cannot-link, of the random walk that parts them
constexpr int kMostRises = 3;          // passes or steps that end dearer, as where an ascent goes in circles
constexpr int kMostAscents = 4;        // passes in which an ascent may look for the prices of new centers
constexpr int kMostWidenings = 12;     // passes that look for the options without which the limits fail
constexpr double kOvershoot = 1.7;   // times the way to its mean that a center moves; below 2 it still gains
constexpr double kFinalGain = 1e-7;  // relative: a pass that gains less is the last
constexpr double kHope = 12;         // passes at the present rate that a trial may need to beat its rival
constexpr double kDrift = 1e5;       // times the cost or a weight: after more change it is summed afresh
constexpr int kSweeps = 3;           // of the ascent, for each step,
constexpr int kFirstSweeps = 25;     // and for new centers
constexpr int kMostLeaps = 6;        // doublings of the step that follows a sweep
constexpr double kHighestPrice =
    1e100;  // for a mean load; without a feasible point the ascent would overflow

// Flows, and rounding them.
constexpr int kPathsPerOption = 30;  // after which a flow gives up
constexpr double kFirstRoom = 2;     // mean loads that it leaves free in each bin, at first
constexpr int kMostRooms = 14;       // flows, with up to twice the room each
constexpr int kRoomWidenings = 8;    // passes that look for further options
constexpr int kRoomyCluster = 500;   // points in a mean cluster, from which this comes before the chains

// Quotas.
constexpr int kSizesAside = 5;  // possible sizes that are tried on each side of a cluster's own
constexpr int kSizeBeam = 100;  // partial choices of them that are kept
constexpr int kQuotaSteps = 3;  // flows, with the centers following in between

constexpr double kTrustedMargins =
    1.5;  // times the border's mean margin: what a mean load's price may move in a step
constexpr double kAscentNoise =
    10;  // times the bins over the points squared: the relative gain that its noise hides

// Chains.
constexpr int kBranching = 5;      // moves that continue a chain
constexpr int kLongestChain = 24;  // that lowers the cost
constexpr int kChainNodes = 16;    // that are continued, for each first move,
constexpr int kRepairNodes = 200;  // and for each repair, plus some for each bin
constexpr int kRepairNodesPerBin = 4;
constexpr int kRivalNodes = 60;  // or this many, once it knows a chain
constexpr double kMendedAtOnce =
    1;  // mean loads: a chain that mends less is charged as if it had to be repeated
constexpr int kRootsPerBin = 12;        // first moves that break a limit, in one round
constexpr int kLinkedRoots = 3;         // times as many under cannot-links, which have no prices
constexpr int kStillRounds = 12;        // without any move, before the border is widened
constexpr int kMostRepairs = 50;        // of one bin, before the others have their turn
constexpr double kProgress = 0.9;       // of the breach: a round that leaves more has made none
constexpr int kLongestScan = 60;        // moves that are tried at the end of a chain, for each column
constexpr int kRepairScans = 8;         // times as many, in a repair that has found too few
constexpr int kRepairRounds = 40;       // without a new least breach, before the border is widened
constexpr int kRepairBorders = 5;       // and how often it is
constexpr double kBulkBreach = 4;       // mean loads for each range: above this, single moves repair first
constexpr double kGrace = 3e8;          // work that a first repair may take after a stop,
constexpr double kGracePerPoint = 2e4;  // and for each point
constexpr int kChainRounds = 15;        // on one border
constexpr int kMostPolishes = 4;        // borders

// Kicks.
constexpr int kMostKicked = 3;     // points in one kick,
constexpr int kKickChoices = 8;    // from so many of the cheapest moves for each bin
constexpr int kKickRounds = 4;     // of its repair, without a new least breach
constexpr double kKickGap = 2e-5;  // relative: they are tried if the rounding has cost more than this,
constexpr int kSmallCluster = 50;  // or if a mean cluster has fewer points
constexpr double kKickWork = 3e6;  // that a kick may take, on average
constexpr int kRecordKicks = 3;    // for each cluster, when a trial has proved the best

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
constexpr int kMostPlainSwaps = 200;    // and in all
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
