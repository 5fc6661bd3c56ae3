#include "bounds/line/intervals.h"

namespace mssc {

// Turns the weights and places in the first two arrays into the sums.
MSSC_KERNEL void Intervals::add_up(double origin) {
  std::array<Wide, 3> totals;
  double extent = 0, spread = 0;
  bool exact = true;
  for (int i = 1; i <= size_; ++i) {
    const Wide x = Wide::sum(sums_[1][i], -origin), w{sums_[0][i]}, moment = w * x;
    const std::array<Wide, 3> terms{w, moment, moment * x};
    for (int power = 0; power < 3; ++power) {
      const Wide sum = totals[power] = totals[power] + terms[power];
      sums_[power][i] = sum.high;
      sums_[power + 3][i] = sum.low;
    }
    extent = greater(extent, std::abs(x.high));
    exact &= totals[0].low == 0;
    spread += std::abs(moment.high);
  }
  extent_ = extent;
  spread_ = spread;
  exact_weights_ = exact;
}

}  // namespace mssc
