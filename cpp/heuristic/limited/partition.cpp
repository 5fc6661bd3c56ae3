#include "heuristic/limited/partition.h"

#include <algorithm>

#include "heuristic/limited/tuning.h"
#include "heuristic/tuning.h"

namespace mssc::limited {

void Partition::set_labels(Labels all, Effort& effort) {
  labels = std::move(all);
  const int n = bins->problem.points.n, columns = bins->columns;
  size.assign(bins->count, 0);
  sums.assign(static_cast<std::size_t>(bins->count) * columns, 0);
  for (int i = 0; i < n; ++i) {
    ++size[labels[i]];
    for (int r = 0; r < columns; ++r) sums[labels[i] * columns + r] += bins->load(i)[r];
  }
  effort.work += n * (mssc::work::kLabel + 2.0 * columns);
  stale_ = true;
  refresh(effort);
}

void Partition::refresh(Effort& effort) {
  if (!stale_ && churn_ <= tuning::kDrift * cost) return;
  const Problem& problem = bins->problem;
  Moments moments(problem.points.x, problem.points.w, labels, bins->k, effort.threads);
  cost = moments.total_cost() + problem.outliers.cost(labels, bins->k);
  means = std::move(moments.centers);
  weight = std::move(moments.weight);
  peak_weight_ = weight;
  churn_ = 0;
  stale_ = false;
  effort.work += mssc::work::kEvaluation * problem.points.n * mssc::work::visit(problem.points.d);
}

void Partition::shift(int point, int to) {
  const int from = std::exchange(labels[point], to), columns = bins->columns;
  --size[from];
  ++size[to];
  for (int r = 0; r < columns; ++r) {
    sums[from * columns + r] -= bins->load(point)[r];
    sums[to * columns + r] += bins->load(point)[r];
  }
}

void Partition::add(int point, int bin, double sign) {
  const Points& points = bins->problem.points;
  double added = 0;
  if (bin == bins->k) {
    added = sign * bins->out_cost(point);
  } else {
    const double w = sign * points.w[point], before = weight[bin];
    weight[bin] += w;
    peak_weight_[bin] = std::max(peak_weight_[bin], weight[bin]);
    stale_ |= weight[bin] * tuning::kDrift < peak_weight_[bin] || before == 0;
    if (stale_) return;
    const double share = w / weight[bin], *x = points.row(point);
    double* center = &means[static_cast<std::size_t>(bin) * points.d];
    added = before * share * squared_distance(x, center, points.d);
    for (int t = 0; t < points.d; ++t) center[t] += share * (x[t] - center[t]);
  }
  cost += added;
  churn_ += std::abs(added);
}

void Partition::move(int point, int to, Effort& effort) {
  add(point, labels[point], -1);
  add(point, to, 1);
  shift(point, to);
  effort.work += mssc::work::kMove + 3 * mssc::work::kMoveCoordinate * bins->problem.points.d;
}

double Partition::change(std::span<const Move> moves, Effort& effort) const {
  const Points& points = bins->problem.points;
  std::vector<int> touched;
  for (const Move& move : moves)
    for (int bin : {move.from, move.to})
      if (std::ranges::find(touched, bin) == touched.end()) touched.push_back(bin);
  std::vector<double> pull(points.d);
  double sum = 0;
  for (int bin : touched) {
    std::ranges::fill(pull, 0);
    double gained = 0;
    for (const auto& [point, from, to] : moves) {
      const int sign = (to == bin) - (from == bin);
      if (sign == 0) continue;
      if (bin == bins->k) {
        sum += sign * bins->out_cost(point);
        continue;
      }
      const double w = sign * points.w[point], *x = points.row(point), *center = mean(bin);
      gained += w;
      sum += w * squared_distance(x, center, points.d);
      for (int t = 0; t < points.d; ++t) pull[t] += w * (x[t] - center[t]);
    }
    if (bin == bins->k) continue;
    // Where next to no weight is left, this errs towards no gain.
    const double left = std::max(weight[bin] + gained, weight[bin] / tuning::kDrift) + kUnderflow;
    for (double part : pull) sum -= part * (part / left);
  }
  effort.work += work::kPush + 6.0 * std::ssize(moves) * mssc::work::visit(points.d);
  return sum;
}

std::vector<double> Partition::point_costs(Effort& effort) const {
  const Points& points = bins->problem.points;
  std::vector<double> costs(points.n);
  for (int i = 0; i < points.n; ++i)
    if (labels[i] < bins->k)
      costs[i] = points.w[i] * squared_distance(points.row(i), mean(labels[i]), points.d);
  effort.work += points.n * mssc::work::visit(points.d);
  return costs;
}

double Partition::slack(const Prices& prices, int bin) const {
  double sum = 0;
  for (int r = 0; r < bins->columns; ++r) {
    const int at = bin * bins->columns + r;
    sum += prices[at] * ((prices[at] > 0 ? bins->range(bin, r).high : bins->range(bin, r).low) - sums[at]);
  }
  return sum;
}

double Partition::priced_cost(const Prices& prices) const {
  double sum = cost;
  for (int bin = 0; bin < bins->count; ++bin) sum -= slack(prices, bin);
  return sum;
}

}  // namespace mssc::limited
