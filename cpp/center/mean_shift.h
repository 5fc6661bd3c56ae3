// Local maxima of the gain: a center moves to the mean of the points that it collects.
#pragma once

#include "center/dual.h"

namespace mssc {

class MeanShift {
 public:
  // `reach` is dual.reach(dual.price). Each thread needs a MeanShift of its own.
  MeanShift(const Dual& dual, const Aligned<double>& reach);

  // Takes up to `steps` steps, fewer once one would gain less than `least_gain`. Sets the gain, the weight
  // and the exclusions. Returns the steps taken.
  int climb(Column& column, int steps, double least_gain);

  // The points with a positive term at a center, cannot-links aside.
  std::vector<int> members(const double* center);

 private:
  void collect(Column& column);
  void list_blocks(const double* center);

  const Dual& dual_;
  const Aligned<double>& reach_;
  std::vector<std::uint8_t> flags_;
  std::vector<int> near_;
  std::vector<double> pull_, terms_;  // pull_: the weighted sum of differences from the center
  Aligned<double> lanes_;
};

}  // namespace mssc
