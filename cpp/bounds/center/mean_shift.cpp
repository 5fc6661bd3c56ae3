#include "bounds/center/mean_shift.h"

namespace mssc {
namespace {

template <int D>
MSSC_INLINE void sum_terms(const Dual& dual, const std::vector<int>& near, Column& column, double* scratch,
                           double* pull) {
  const Blocks& blocks = dual.blocks;
  const int d = D ? D : blocks.d;
  const double *center = column.center.data(), *prices = dual.price.data(), *weights = blocks.w.data();
  double gain[kLanes] = {}, weight[kLanes] = {}, fixed[(D ? D : 1) * kLanes] = {};
  double* __restrict sums = D ? fixed : scratch;
  if (!D) std::fill_n(sums, d * kLanes, 0.0);
  for (int b : near) {
    double taken[kLanes];
    blocks.distances<D>(b, center, taken);
    MSSC_LANES(i) {
      const double w = weights[b * kLanes + i], term = prices[b * kLanes + i] - w * taken[i];
      gain[i] += positive(term);
      weight[i] += taken[i] = term > 0 ? w : 0;
    }
    const double* x = blocks.block(b);
    for (int t = 0; t < d; ++t)
      MSSC_LANES(i) sums[t * kLanes + i] += taken[i] * (x[t * kLanes + i] - center[t]);
  }
  column.gain = lane_sum(gain);
  column.weight = lane_sum(weight);
  for (int t = 0; t < d; ++t) pull[t] = lane_sum(sums + t * kLanes);
}

MSSC_KERNEL void sum_terms(const Dual& dual, const std::vector<int>& near, Column& column, double* scratch,
                           double* pull) {
  if (dual.blocks.d == 2) return sum_terms<2>(dual, near, column, scratch, pull);
  if (dual.blocks.d == 3) return sum_terms<3>(dual, near, column, scratch, pull);
  sum_terms<0>(dual, near, column, scratch, pull);
}

}  // namespace

MeanShift::MeanShift(const Field& field)
    : dual_(field.dual),
      field_(field),
      flags_(field.reach.size()),
      pull_(dual_.blocks.d),
      terms_(dual_.exclusion.size()),
      lanes_(dual_.blocks.d * kLanes) {
  if (field.market) selection_.emplace(*field.market);
}

MeanShift::~MeanShift() {
  if (selection_) dual_.work += static_cast<std::int64_t>(selection_->work());
}

const std::vector<int>& MeanShift::list_blocks(const double* center) {
  dual_.blocks.flag_near(center, field_.reach.data(), 1, flags_.data());
  take_flags(flags_.data(), static_cast<int>(flags_.size()), near_);
  return near_;
}

void MeanShift::collect(Column& column) {
  if (selection_) {
    column.excluded.clear();
    selection_->measure(column, dual_.softness);
    return selection_->weigh(column, pull_.data());
  }
  const double* center = column.center.data();
  list_blocks(center);
  sum_terms(dual_, near_, column, lanes_.data(), pull_.data());
  column.gain -= rent_at(dual_.regions, center);
  if (!dual_.triples.empty()) {
    field_.tolls.list_near(center, near_);
    column.gain -= field_.tolls.deduct(center, near_, column.weight, pull_.data());
  }
  const Exclusion& exclusion = dual_.exclusion;
  for (int j = 0; j < exclusion.size(); ++j) terms_[j] = dual_.term(exclusion.points[j], center);
  column.excluded.clear();
  column.gain -= exclusion.resolve(terms_, column.excluded);
  const Points& points = dual_.problem.points;
  for (int j : column.excluded) {
    const int i = exclusion.points[j];
    column.weight -= points.w[i];
    for (int t = 0; t < points.d; ++t) pull_[t] -= points.w[i] * (points.row(i)[t] - center[t]);
  }
}

bool MeanShift::step_among_regions(Column& column, double least_gain) {
  const int d = dual_.blocks.d;
  std::vector<double> mean = column.center;
  for (int t = 0; t < d; ++t) mean[t] += pull_[t] / column.weight;
  const auto loss = [&](const std::vector<double>& center) {
    return rent_at(dual_.regions, center.data()) +
           column.weight * squared_distance(center.data(), mean.data(), d);
  };
  std::vector<double> next = toward_mean(dual_.regions, column.center, mean, column.weight);
  if (!(loss(column.center) - loss(next) > least_gain)) return false;
  column.center = std::move(next);
  return true;
}

int MeanShift::climb(Column& column, int steps, double least_gain) {
  for (int step = 0;; ++step) {
    collect(column);
    if (!dual_.regions.empty() && step < steps && column.weight > 0) {
      if (!step_among_regions(column, least_gain)) return step;
      continue;
    }
    double squares = 0;
    for (double& pull : pull_) {
      pull /= column.weight;
      squares += pull * pull;
    }
    if (step == steps || !(column.weight > 0 && squares * column.weight > least_gain)) return step;
    for (std::size_t t = 0; t < pull_.size(); ++t) column.center[t] += pull_[t];
  }
}

std::vector<int> MeanShift::members(const Column& column) {
  if (selection_) return selection_->members(column);
  const double* center = column.center.data();
  list_blocks(center);
  std::vector<int> found;
  const Blocks& blocks = dual_.blocks;
  for (int b : near_) {
    double distance[kLanes];
    blocks.distances(b, center, distance);
    for (int i = 0, slot = b * kLanes; i < kLanes; ++i, ++slot)
      if (dual_.price[slot] > blocks.w[slot] * distance[i]) found.push_back(blocks.point_at[slot]);
  }
  return found;
}

void measure_columns(const Field& field, std::vector<Column>& columns, int threads) {
  for_each_climb(field, static_cast<int>(columns.size()), 1, threads,
                 [&](MeanShift& shift, int j) { shift.climb(columns[j], 0, 0); });
}

}  // namespace mssc
