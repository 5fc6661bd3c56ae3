// The heuristic's measured settings. None of them affects whether a bound is true.
#pragma once

namespace mssc::tuning {

// Blocks or rows.
constexpr int kBoxDimensions = 6;     // in more, bounding boxes rule out next to nothing
constexpr int kPlanarDimensions = 3;  // up to here boxes beat margins for any k, and centroids stand in well
constexpr int kBoxClusters = 256;     // above this they do up to kBoxDimensions
constexpr int kSmallRows = 2000;      // fewer rows than this are kept in blocks, and get no first population,
constexpr double kSmallValues = 2e5;  // unless they hold more values than this

// Descents.
constexpr int kMostPasses = 2000;     // in one descent
constexpr double kLeastGain = 1e-11;  // relative, for a move or a swap
constexpr double kFinalGain = 1e-8;   // relative: a full pass over rows that gains less is the last
constexpr double kTrialGain = 2e-5;   // the same, for a trial that has not yet proved the best
constexpr double kTravelPower = 0.4;  // a margin is charged a center's travel over d to this power
constexpr double kWatchSteps = 4;     // rows are watched if so many steps like the last would make them due
constexpr int kWatchPasses = 16;      // for which that list is kept, at most
constexpr double kFewWatched = 0.02;  // of the rows: with fewer, both double,
constexpr int kMostForesight = 16;    // up to this factor

// Passes over rows.
constexpr double kBatchWork = 2e6;  // between two looks at the clock, and between two updates of the centers
constexpr int kLeastBatch = 128;    // rows
constexpr int kLeastBatches = 4;    // in a full pass, so that later rows see the earlier moves
constexpr double kTaskWork = 5e4;   // that a thread takes at once
constexpr int kTestedRows = 8192;   // or so many rows, to see which are due or drawn
constexpr int kMostSums = 64;       // partial sums of the clusters, which threads form side by side
constexpr int kRowsPerSum = 128;    // for each cluster, at least, so that those sums stay small

// Passes over blocks.
constexpr int kSharedBlocks = 2048;   // from so many, threads share a pass
constexpr int kBoxTask = 32;          // blocks that a thread takes at once
constexpr int kFlaggedBlocks = 2048;  // or so many, to see which are unsettled
constexpr int kBoxBatches = 8;        // in a pass,
constexpr int kLeastBoxTasks = 8;     // unless each would have fewer tasks than this,
constexpr int kMostBoxTasks = 128;    // or more than this

// Seeding.
constexpr int kSeedCandidates = 3;    // for each center of k-means++
constexpr int kSeedRounds = 6;        // passes that draw several seeds each
constexpr int kMostSpareSeeds = 100;  // beyond k, which are then merged away
constexpr int kCappingRounds = 12;    // of the search for the rows that are certain to be drawn

// Coarse copies.
constexpr int kLeastBlocks = 600;          // for a copy made of centroids,
constexpr int kBlocksPerCluster = 40;      // and for each cluster
constexpr double kLooseBlock = 30;         // times the median scatter: such a block keeps its rows,
constexpr double kMostLooseBlocks = 0.03;  // if it is among this share of the loosest
constexpr int kLeastSample = 1500;         // rows of a sampled copy,
constexpr int kSamplePerCluster = 100;     // and for each cluster
constexpr int kLeastShrink = 4;            // a sample is at least this many times smaller than its source,
constexpr int kMostShrink = 12;            // and at most
constexpr int kSpareCells = 20;            // beyond k, in the rough clustering that guides the sample
constexpr int kCellRounds = 5;             // passes that find it
constexpr double kCoarseGain = 1e-5;       // relative: less on a copy is not tried on the whole

// Swaps.
constexpr int kChains = 2;                 // fixed, so that the result does not depend on the threads
constexpr int kChainsMeet = 12;            // with more clusters, one chain then borrows from the other
constexpr int kBorrowClusters = 6;         // with more, the incumbent borrows from a proposal
constexpr int kSwapsPerCluster = 8;        // in the first phase,
constexpr int kStartSwaps = 4;             // and on a copy made of centroids, for each start
constexpr double kMostSwapProducts = 1e9;  // rows times d times k times trials, where boxes do not help
constexpr double kSwapHope = 6;            // passes at the present rate that a swap may need to pay

// The population.
constexpr int kMembers = 10;            // local optima that are kept
constexpr int kBrood = 4;               // trials side by side: fixed, as kChains is
constexpr double kLoneTrial = 1.5e7;    // work of a pass from which the threads share each trial instead
constexpr double kTrialHope = 30;       // passes at the present rate that a trial may need to join
constexpr double kSameCost = 1e-6;      // relative: closer costs count as one clustering
constexpr double kSameCenters = 0.003;  // of a mean cluster's cost: so do centers of less displacement
constexpr double kProgress = 1e-5;      // relative: a smaller gain does not renew the patience
constexpr double kCrossShare = 0.5;     // of the trials have two parents
constexpr double kPoolShare = 0.5;      // of those pool all their centers; the others transplant some
constexpr double kGrowShare = 0.5;      // of the trials with one parent add and merge; the others swap
constexpr int kCostlyRows = 24;         // that a member keeps as places for a new center
constexpr int kMostAdded = 8;           // centers that a trial adds before it merges
constexpr double kSplitShare = 0.1;     // of the way from a center to a row, to split its cluster
constexpr double kTurnWork = 1e8;       // before swaps take a turn
constexpr int kPoolPasses = 2;          // of moves before the merging
constexpr int kFirstPatience = 20;      // trials without progress, plus k, that end the first phase on a copy
constexpr int kEasyPatience = 3;        // or this many times the square of the members, if that is less
constexpr double kFirstPasses = 1500;   // the first phase's work on each copy, in full passes,
constexpr double kFirstWork = 1.6e9;    // and at most
constexpr int kPatience = 40;           // trials without progress, plus 2 k, before a population starts anew

// Cannot-links.
constexpr double kLargestLp = 3000;    // rows of the assignment LP; a larger one is far slower than the walk
constexpr double kRepairSteps = 4000;  // of that walk for each cannot-link, or as many as there are links

}  // namespace mssc::tuning

// What each step adds to Effort::work.
namespace mssc::work {

constexpr double kRow = 28;               // finding a row's nearest centers: for the row,
constexpr double kCoordinate = 1.9;       // each coordinate,
constexpr double kProduct = 0.1;          // each coordinate of each center,
constexpr double kRanking = 1;            // and each center
constexpr double kDueTest = 5;            // whether a row must be looked at
constexpr double kWatchedTest = 9;        // the same for a watched row, out of order
constexpr double kMove = 80;              // a single-point move,
constexpr double kMoveCoordinate = 1.5;   // and each coordinate
constexpr double kBlockScan = 140;        // looking at a block
constexpr double kBoxTest = 2;            // a box against a center
constexpr double kBlockVisit = 30;        // a block against a center,
constexpr double kBlockCoordinate = 2.2;  // and each coordinate
constexpr double kPass = 600;             // starting a pass,
constexpr double kPassCluster = 4;        // and each cluster
constexpr double kTrial = 3e4;            // setting up a trial of the population
constexpr double kSwap = 2000;            // choosing a swap,
constexpr double kSwapRow = 0.5;          // and copying the clustering, for each row
constexpr double kLabel = 3;              // copying a row's label and state
constexpr double kEvaluation = 3;         // the exact cost of a row, in visits
constexpr double kDraw = 12;              // a row's part in a draw
constexpr double kQueued = 150;           // a point or a cannot-link in the greedy assignment
constexpr double kRepairStep = 60;        // of the random walk that meets cannot-links

// A row against one center.
constexpr double visit(int d) { return 18 + 0.8 * d; }

}  // namespace mssc::work
