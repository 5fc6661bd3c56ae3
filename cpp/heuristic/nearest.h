// The nearest centers of rows, at the speed of a matrix product and without a copy of the points.
#pragma once

#include <algorithm>
#include <numeric>

#include "base/control.h"
#include "heuristic/effort.h"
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

// Fills found[j] for rows[j].
void find_nearest(const Points& points, const Centers& centers, std::span<const int> rows, NearestTwo* found,
                  Effort& effort, Membership membership = {});

// How many rows to pass at once: enough for the threads, and few enough to poll the clock in between.
int rows_at_once(int d, int k);

// The work that one row takes.
double work_to_place(int d, int k);

// Calls take(row, nearest) for every row, in order. False if it was stopped first.
template <class Take>
bool for_each_nearest(const Points& points, const Centers& centers, const Control& control, Effort& effort,
                      const Take& take) {
  const int batch = std::min(points.n, rows_at_once(points.d, static_cast<int>(centers.size() / points.d)));
  std::vector<int> rows;
  Scratch<NearestTwo> found(batch);
  for (int begin = 0; begin < points.n; begin += batch) {
    if (control.stopped()) return false;
    rows.resize(std::min(batch, points.n - begin));
    std::iota(rows.begin(), rows.end(), begin);
    find_nearest(points, centers, rows, found.data(), effort);
    for (int row : rows) take(row, found[row - begin]);
  }
  return true;
}

// The `count` centers that are nearest to x, nearest first.
std::vector<int> nearest_few(const Centers& centers, const double* x, int d, int count);

Labels nearest_centers(const Points& points, const Centers& centers);

}  // namespace mssc
