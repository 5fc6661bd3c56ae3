// Points in bins, whether or not they meet the limits, with running sums.
#pragma once

#include "heuristic/effort.h"
#include "heuristic/limited/bins.h"

namespace mssc::limited {

struct Move {
  int point, from, to;
};

class Partition {
 public:
  explicit Partition(const Bins& rules) : bins(&rules) {}

  void set_labels(Labels all, Effort& effort);

  // Changes the label, the sizes and the sums of loads, but not the means or the cost.
  void shift(int point, int to);

  // Changes everything. `refresh` must follow a run of these.
  void move(int point, int to, Effort& effort);

  // Sums up afresh if the running sums may have lost their accuracy.
  void refresh(Effort& effort);

  // What these moves of distinct points would add to the cost, with the means following them.
  double change(std::span<const Move> moves, Effort& effort) const;

  // What the prices make of a bin's distance from the ends of its ranges. Negative beyond them.
  double slack(const Prices& prices, int bin) const;

  // To first order, the cost once the sums have been brought to the ends of the ranges that have a price.
  double priced_cost(const Prices& prices) const;

  // Each point's cost around its mean, or 0 if it is left out.
  std::vector<double> point_costs(Effort& effort) const;

  const double* mean(int cluster) const { return &means[std::size_t{1} * cluster * bins->problem.points.d]; }

  const Bins* bins;
  Labels labels;
  std::vector<int> size;       // by bin
  std::vector<double> sums;    // bins x columns
  std::vector<double> weight;  // by cluster
  Centers means;
  double cost = kInfinity;

 private:
  void add(int point, int bin, double sign);

  std::vector<double> peak_weight_;  // by cluster, and
  double churn_ = 0;                 // the sizes of all changes of the cost, since the last fresh sums
  bool stale_ = false;
};

}  // namespace mssc::limited
