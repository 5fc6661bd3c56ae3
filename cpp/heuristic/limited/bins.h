// Limits and outliers in one form. The bins are the clusters and, last, the points left out. Each bin has a
// range for the sum of each column of loads, and a count of outliers is one more such range.
#pragma once

#include "model/problem.h"

namespace mssc::limited {

// bins x columns: what a unit of load pays in a bin. Positive where the top of the range binds.
using Prices = std::vector<double>;

class Bins {
 public:
  // The points of a `divisible` problem stand for many rows each, so its limits need hold only on average.
  Bins(const Problem& whole, bool is_divisible);

  const double* load(int point) const {
    return (own_loads_.empty() ? problem.limits.loads : own_loads_).data() + std::size_t{1} * point * columns;
  }
  const Range& range(int bin, int column) const { return ranges_[bin * columns + column]; }
  double toll(const Prices& prices, int point, int bin) const {
    double sum = 0;
    for (int r = 0; r < columns; ++r) sum += load(point)[r] * prices[bin * columns + r];
    return sum;
  }

  Standing standing(int point) const {
    if (problem.outliers.empty()) return Standing::kKept;
    const Standing decided = problem.outliers.standing[point];
    return decided == Standing::kOpen && !leaves_out_ ? Standing::kKept : decided;
  }

  // What leaving out an open point adds to the cost, with its fee given back.
  double out_cost(int point) const {
    return problem.outliers.price * problem.outliers.rows[point] - problem.outliers.fee[point];
  }

  // Whether assigning the points to fixed centers is a transportation problem.
  bool is_flow() const { return is_flow_; }

  const Problem& problem;
  const bool divisible;
  const int k, count;
  int columns;
  int out_column = -1;       // that counts the rows left out, if any does
  std::vector<double> unit;  // by column: the mean size of a load
  double mean_weight = 0;

  // Points with equal loads are of one type. Both are empty if there are many types.
  std::vector<int> type_of, first_of_type;

 private:
  void count_outliers();
  void find_types();

  std::vector<double> own_loads_;  // if the problem's do not serve
  std::vector<Range> ranges_;      // finite
  bool leaves_out_, is_flow_;
};

}  // namespace mssc::limited
