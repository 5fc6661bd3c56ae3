// The trusted part of a sketch. A cluster of weight W costs the sum of w_i w_j D_ij / W over its points i and
// j, where D is half the squared distance. Give each point a price y_i, and let G be the greatest of the
// gains sum_j w_j max(0, y_i - D_ij). Then no cluster costs less than its sum of w_i y_i less G, and no k
// clusters less than the whole sum less k G.
#pragma once

#include <functional>

#include "base/control.h"
#include "model/problem.h"

namespace mssc::subsets {

// kLanes of the points, against all.
class Neighbours {
 public:
  explicit Neighbours(const Points& points) : points_(points), halves_(padded(points.n) * kLanes) {}

  void measure(const int (&rows)[kLanes]);

  // The gains at these prices, and the weights of the points that add to them.
  void gains(const double (&prices)[kLanes], double (&gain)[kLanes], double (&weight)[kLanes]) const;

 private:
  const Points& points_;
  Scratch<double> halves_;  // for each point, D to those of the lanes, rounded down
};

using Pricer = std::function<void(const Neighbours&, double (&prices)[kLanes])>;

// What the prices that `guess` gives prove under rounding, and 0 after a stop. They are kept in `prices`.
double bound_by_neighbours(const Points& points, int k, const Pricer& guess, std::span<double> prices,
                           const Control& control);

}  // namespace mssc::subsets
