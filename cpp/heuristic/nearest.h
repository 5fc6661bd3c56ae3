// The nearest centers of rows, at the speed of a matrix product and without a copy of the points.
#pragma once

#include <algorithm>
#include <numeric>

#include "base/control.h"
#include "base/parallel.h"
#include "heuristic/effort.h"
#include "heuristic/tuning.h"
#include "model/problem.h"

namespace mssc {

// Times the squared distance: what a unit of weight pays to join a cluster of weight `total`, or, if `w` is
// negative, saves by leaving it. The center moves too, which Lloyd's rule ignores and Hartigan's counts.
MSSC_INLINE double move_factor(double total, double w) { return total / greater(total + w, 1e-15 * total); }

struct NearestTwo {
  int first, second;  // the same if there is only one center
  double distance;    // squared, to the first
  double margin;      // not squared: how much farther the second is
};

// With these, distances are scaled to what a single-point move would save or pay.
struct Membership {
  const int* label = nullptr;      // by row
  const double* weight = nullptr;  // by cluster
};

// Fills found[j] for rows[j], on one thread.
void rank_centers(const Points& points, const Centers& centers, std::span<const int> rows,
                  Membership membership, NearestTwo* found);

// How many rows to pass at once: enough for the threads, and few enough to poll the clock in between.
int rows_at_once(int d, int k);

// The work that one row takes.
double work_to_place(int d, int k);

// Shares the ranking of `count` rows between the threads as body(begin, end), and counts its work.
template <class Body>
void share_ranking(int count, int d, int k, Effort& effort, const Body& body) {
  const double each = work_to_place(d, k);
  parallel_ranges(count, padded(1 + static_cast<int>(tuning::kTaskWork / each)),
                  threads_for(2 * each * count, effort.threads), body);
  effort.work += each * padded(count);
}

// Calls take(row, nearest) for every row, side by side. False if it was stopped first.
template <class Take>
bool for_each_nearest(const Points& points, const Centers& centers, const Control& control, Effort& effort,
                      const Take& take) {
  std::atomic<bool> stopped = false;
  share_ranking(points.n, points.d, static_cast<int>(centers.size() / points.d), effort,
                [&](int begin, int end) {
                  if (stopped || control.stopped()) return stopped.store(true);
                  std::vector<int> rows(end - begin);
                  std::iota(rows.begin(), rows.end(), begin);
                  Scratch<NearestTwo> found(rows.size());
                  rank_centers(points, centers, rows, {}, found.data());
                  for (int row = begin; row < end; ++row) take(row, found[row - begin]);
                });
  return !stopped;
}

// The `count` centers that are nearest to x, nearest first.
std::vector<int> nearest_few(const Centers& centers, const double* x, int d, int count);

Labels nearest_centers(const Points& points, const Centers& centers, int threads = 1);

}  // namespace mssc
