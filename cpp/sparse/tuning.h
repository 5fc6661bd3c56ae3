// What steers the search on sparse rows. No value here can make a bound false.
// Work is counted in steps. A step takes one stored value through 16 clusters, in about a nanosecond.
#pragma once

namespace mssc::sparse::tuning {

// The budgets below are the default ones, and are scaled to any other limit on work.
constexpr double kDefaultOperations = 6e10;  // in the unit of such a limit
constexpr double kLadderShare = 2;           // a rung waits until the heuristic has had 1 / this of the work

inline double budget_factor(double work_limit) {
  return work_limit == 0 ? 1 : work_limit / kDefaultOperations;
}

// The heuristic.
constexpr int kTrialsInRound = 4;         // they run side by side, and do not see each other's finds
constexpr int kMostSpares = 256;          // clusters that a trial adds, and merges away again
constexpr int kMostPasses = 500;          // of one descent
constexpr double kLeastMove = 1e-13;      // of a row's squared length: a smaller gain may be rounding
constexpr double kLeastRemainder = 1e-9;  // of a cluster's weight: any less has lost its digits
constexpr double kRoughGain = 0.02;       // a descent with spares ends at this share of its best pass's gain
constexpr double kHopefulPasses = 12;     // a trial ends if so many more such passes would not make it win
constexpr double kProgress = 1e-6;        // a relative gain that renews the patience
constexpr int kPatience = 12;             // rounds without progress
constexpr int kLongPatience = 100;        // the same without a budget
constexpr double kHeuristicBudget = 5e9;  // and so many passes over the rows more:
constexpr double kBudgetedPasses = 400;

// The bound.
constexpr int kFirstBlock = 700;          // rows, at most, in a block of the first rung
constexpr int kFirstRowsPerCluster = 4;   // or so many, if that is more,
constexpr int kLargestFirstBlock = 2800;  // up to this
constexpr int kMostSide = 12000;          // of a Gram matrix, which then takes a gigabyte to check
constexpr int kSoloSide = 2000;           // above it, the threads share one block
constexpr double kHeavyRow = 4;           // times the mean weighted squared length: every block gets a share
constexpr double kMostShared = 0.15;      // of a block's own rows
constexpr double kShortcut = 3;           // the columns' Gram matrix may replace a rung at so much more work
constexpr double kCubesPerStep = 250;     // a Cholesky factorisation takes side^3 / this many steps
constexpr double kLadderBudget = 4e9;     // and so much more for each row:
constexpr double kLadderBudgetPerRow = 2e4;

// A block's eigenvectors.
constexpr int kMostVectors = 250;  // in the evidence; any further eigenvalue counts as much as the last
constexpr int kUsualVectors = 26;  // more only while the evidence holds at most so many numbers:
constexpr int kMostNumbers = 8000000;
constexpr double kUsualProducts = 60;  // of a block with its vectors, for the count of work
constexpr int kGuardVectors = 6;       // at least so many more are iterated, which speeds up the others
constexpr int kDirectSide = 200;       // up to here, LAPACK finds them
constexpr int kDirectRatio = 5;        // or up to so many times their number
constexpr int kMostFilters = 12;       // rounds of the subspace iteration
constexpr int kMostDegree = 8;         // of a round's Chebyshev polynomial
constexpr double kMostGrowth = 1e6;    // of the top eigenvector in a round, lest it swamp the others
constexpr double kLoss = 2e-5;         // the share of the bound that inexact vectors may cost
constexpr int kAttempts = 8;           // at a proof, each with a wider margin
constexpr double kWidening = 5;

}  // namespace mssc::sparse::tuning
