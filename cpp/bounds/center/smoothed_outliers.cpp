#include "bounds/center/smoothed_outliers.h"

#include <algorithm>

namespace mssc {

SmoothedOutliers::SmoothedOutliers(Dual& dual, Aligned<double> unit, double width)
    : dual_(dual),
      outliers_(dual.problem.outliers),
      unit_(std::move(unit)),
      rows_(unit_.size()),
      excess_(rows_),
      width_(rows_),
      steepness_(rows_),
      shares_(rows_),
      rate_(outliers_.rate(dual.prices_by_point())) {
  for (int slot = 0; slot < dual.blocks.n; ++slot) {
    const int i = dual.blocks.point_at[slot];
    if (outliers_.standing[i] != Standing::kOpen || rate_ == kInfinity) {
      dual.left_out[slot] = 0;
      continue;
    }
    rows_[slot] = outliers_.rows[i];
    excess_[slot] = dual.price[slot] + outliers_.fee[i] - rate_ * rows_[slot];
    width_[slot] = width * dual.scale[slot] + kUnderflow;
    steepness_[slot] = 1 / width_[slot];
    stride_ = std::max(stride_, width_[slot] / rows_[slot]);
  }
}

MSSC_KERNEL SmoothedOutliers::Sums SmoothedOutliers::sum_hinges(const double* x) {
  const double *unit = unit_.data(), *rows = rows_.data(), *excess = excess_.data(), *width = width_.data();
  const double *steepness = steepness_.data(), *before = dual_.left_out.data();
  double* __restrict shares = shares_.data();
  double value[kLanes] = {}, left_out[kLanes] = {}, slope[kLanes] = {};
  const double rise = rise_;
  for (int first = 0, end = dual_.blocks.slots(); first < end; first += kLanes) {
    MSSC_LANES(i) {
      const int s = first + i;
      const double over = excess[s] + x[s] * unit[s] - rise * rows[s];
      const double wanted = before[s] + over * steepness[s], share = lesser(positive(wanted), 1.0);
      const double bend = rows[s] * rows[s] * steepness[s];
      value[i] += share * over - width[s] * (share - before[s]) * (share - before[s]) / 2;
      left_out[i] += share * rows[s];
      slope[i] += share == wanted ? bend : 0;
      shares[s] = share;
    }
  }
  work_ += 4.0 * dual_.blocks.slots();
  return {lane_sum(value), lane_sum(left_out), lane_sum(slope)};
}

// Newton's method on the rows left out, inside a bracket.
double SmoothedOutliers::evaluate(const double* x) {
  double low = -kInfinity, high = kInfinity, stride = stride_;
  for (int step = 0;; ++step) {
    const Sums sums = sum_hinges(x);
    if (outliers_.priced()) return sums.value;
    const double surplus = sums.rows - outliers_.count;
    if (std::abs(surplus) < 1e-6 || step == kMostRateSteps) return sums.value + rise_ * outliers_.count;
    (surplus > 0 ? low : high) = rise_;
    rise_ += std::clamp(surplus / (sums.slope + kUnderflow), -stride, stride);
    stride *= 2;
    if (!(low < rise_ && rise_ < high) && std::isfinite(high - low)) rise_ = (low + high) / 2;
  }
}

void SmoothedOutliers::add_gradient(double factor, double* gradient) const {
  for (std::size_t s = 0; s < shares_.size(); ++s) gradient[s] += factor * shares_[s] * unit_[s];
}

double SmoothedOutliers::cap(int slot) const {
  if (rows_[slot] == 0) return kInfinity;
  return (rate_ + rise_) * rows_[slot] - outliers_.fee[dual_.blocks.point_at[slot]];
}

}  // namespace mssc
