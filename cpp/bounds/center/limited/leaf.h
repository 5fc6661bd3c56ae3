// The trusted bound for one box under limits. A cluster of weight W with its mean in the box costs W |mean -
// p|^2 less than it would around any point p. So it gains at most what the center p would, with the squared
// distance from p to the box's farthest corner, the boost, taken off each point's.
#pragma once

#include "bounds/center/limited/selection.h"

namespace mssc {

// Sets `center` to the box's middle plus the shift, and returns the boost.
double place_center(const std::vector<double>& low, const std::vector<double>& high,
                    const std::vector<float>& shift, std::vector<double>& center);

class LeafBound {
 public:
  explicit LeafBound(const Market& market);

  // At least the gain of each cluster of the column's kind that has its mean within the boost of the
  // column's center, and holds none of the `barred` points, as Exclusion numbers them.
  double operator()(const Column& column, double boost, const std::vector<int>& barred);

  // The cannot-link at which that bound differs most from the column's own exclusions, or -1.
  int loosest_conflict(const Column& column) const;

  double work = 0;  // in multiplications

 private:
  void bound_terms(int b, const Column& column, double boost, double* out) const;
  double sum_terms(const Column& column, double boost);

  const Market& market_;
  const Dual& dual_;
  std::vector<int> near_;
  std::vector<double> unpacked_, packed_;  // by point with a cannot-link, and by cannot-link
};

}  // namespace mssc
