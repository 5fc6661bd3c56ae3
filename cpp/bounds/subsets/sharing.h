// Which points go to several subsets. One far point, or a rare cluster, cannot be spread evenly by dealing it
// whole, and a point near a border lets its subset gain by moving it. With its weight divided, neither is so.
#pragma once

#include "base/random.h"
#include "bounds/evidence.h"

namespace mssc::subsets {

// A price for leaving out a row, at which subsets would leave out the same ones as `best`. 0 without
// outliers.
double outlier_price(const Problem& problem, const Clustering& best);

// The weighted points of a part, as the incumbent clusters them. Those left out form the cluster k, and cost
// the part's price.
struct Stock {
  Stock(const Problem& problem, const Clustering& best, Part whole);

  // A place's part in the stock's weight, in its cost and in its own cluster, mixed. They add up to about 1.
  double importance(int place) const;
  // What a place may cost at most for each unit of weight, since it can be left out.
  double ceiling(int place) const;
  int size() const { return static_cast<int>(part.points.size()); }

  const Problem& problem;
  const Clustering& best;
  Part part;
  std::vector<double> weight, distance;  // by place; the distance is squared, to the point's own center
  std::vector<double> cluster_weight;
  double total_weight = 0, cost = 0;
};

// For each place, the number of subsets that it asks to be in. `borders` takes a pass over all centers.
std::vector<int> wanted_copies(const Stock& stock, bool borders);

// About `size` points that resemble the stock, drawn by their importance. Its shares belong to no split.
Part miniature(const Stock& stock, int size, Random& random);

}  // namespace mssc::subsets
