// Where the ascent starts: at the incumbent, at a coarse copy's solution, or at the parent's.
#pragma once

#include "bounds/bound.h"
#include "bounds/center/dual.h"

namespace mssc {

// The incumbent's centers. Under limits, also the multipliers (k x Limits::count) that make each point
// cheapest at its own.
struct Seats {
  Centers centers;
  std::vector<double> multipliers = {};
};

// Prices between the costs at the nearest two centers, which then gain alike and are local maxima of F.
// Returns the outliers' rate.
double start_at_centers(Dual& dual, const Seats& seats, double upper);

// Prices that follow those of `coarse`, which has one point for each block, and its pool. Under limits or
// outliers, `start_at_centers` comes first.
void start_at_coarse(Dual& dual, const Dual& coarse, const Seats& seats);

struct CenterStart : WarmStart {
  CenterStart(const Dual& dual, double node_constant, double next_inexactness);
  std::size_t bytes() const override { return 20 * price.size() + 24 * triples.size() + 250 * pool.size(); }

  // `groups` has the child's point for each of these. A merge has moved `spread` into its constant.
  void hand_to(Dual& dual, const Labels& groups, double spread) const;

  std::vector<double> price, scale;  // by point
  std::vector<float> left_out;
  std::vector<double> factors;  // of the loads
  std::vector<Triple> triples;
  std::vector<Column> pool;
  double constant, inexactness;

  // For branching on regions.
  Regions regions;
  Corners root;            // the points' bounding box
  double deficit = 0;      // see Trend
  double search_work = 0;  // of the last box search
  double proven = 0;       // for all rows, by this node or an ancestor
  Labels rounded = {};     // a proposal
};

}  // namespace mssc
