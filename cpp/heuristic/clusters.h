// A clustering under change: labels, and running sums that single-point moves keep up to date.
#pragma once

#include "heuristic/effort.h"
#include "model/blocks.h"

namespace mssc {

// Points are addressed by slot: their place in the blocks, or their row if there are no blocks.
struct Clusters {
  Clusters(const Problem& whole, const Blocks* layout, int count, int threads);

  int row_at(int slot) const { return blocks ? blocks->point_at[slot] : slot; }
  int slot_of(int row) const { return blocks ? blocks->slot_of[row] : row; }
  const double* point(int slot) const { return problem->points.row(row_at(slot)); }
  double point_weight(int slot) const { return blocks ? blocks->w[slot] : problem->points.w[slot]; }
  double* center(int cluster) { return &centers[static_cast<std::size_t>(cluster) * d]; }
  const double* center(int cluster) const { return &centers[static_cast<std::size_t>(cluster) * d]; }
  MSSC_INLINE double point_cost(int slot) const {
    return point_weight(slot) * squared_distance(point(slot), center(label[slot]), d);
  }

  double total_cost() const;
  Labels labels() const;                    // by row
  std::vector<double> point_costs() const;  // by slot
  Points means() const;                     // each with its cluster's weight
  bool any_moved() const;

  // Changes a label and leaves the sums to `recompute_moved`.
  void relabel(int slot, int to);

  // Moves a point if that lowers the cost. If it has cannot-links, the best cluster that they allow replaces
  // `to`. Returns whether it moved.
  bool try_move(int slot, int to);

  // Sums up the clusters that have moved afresh.
  void recompute_moved();

  const Problem* problem;
  const Blocks* blocks;
  int n, d, k;
  Aligned<int> label;  // by slot
  Centers centers;
  Aligned<double> weight;  // padded(k)
  std::vector<double> cost;
  std::vector<int> size;
  std::vector<std::uint8_t> moved;  // by cluster: since the last pass began
  Effort effort;
};

}  // namespace mssc
