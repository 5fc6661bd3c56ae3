// What outliers add to a step of the ascent: a price counts only up to its cap, the rate for its point's rows
// less its fee. The hinge at the cap is smoothed around the last step's shares, so its bias fades.
#pragma once

#include "bounds/center/dual.h"

namespace mssc {

class SmoothedOutliers {
 public:
  // A price rises by its variable times `unit` (by slot). A hinge is `width` times its point's scale wide.
  SmoothedOutliers(Dual& dual, Aligned<double> unit, double width);

  // What the caps take off the sum of the prices, up to a constant. A counted rate is solved for.
  double evaluate(const double* x);

  // Adds `factor` times the gradient at that point.
  void add_gradient(double factor, double* gradient) const;

  // The highest useful price there.
  double cap(int slot) const;

  // Hands the shares to the dual.
  void commit() { dual_.left_out = shares_; }

  double work() const { return work_; }

 private:
  struct Sums {
    double value, rows, slope;  // the last is that of the rows left out, as the rate falls
  };
  Sums sum_hinges(const double* x);

  Dual& dual_;
  const Outliers& outliers_;
  Aligned<double> unit_, rows_, excess_, width_, steepness_, shares_;  // by slot
  double rate_, rise_ = 0;                                             // at the start, and since
  double stride_ = 0, work_ = 0;
};

}  // namespace mssc
