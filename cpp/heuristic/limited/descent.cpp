#include "heuristic/limited/descent.h"

#include <algorithm>

#include "heuristic/assignment.h"
#include "heuristic/limited/ascent.h"
#include "heuristic/limited/chains.h"
#include "heuristic/limited/tuning.h"
#include "heuristic/nearest.h"
#include "model/coloring.h"

namespace mssc::limited {

Descent::Descent(const Bins& bins, Centers centers, Prices prices, int threads)
    : bins_(&bins),
      centers_(std::move(centers)),
      prices_(std::move(prices)),
      partition_(bins),
      effort_{threads},
      share_(prices_.empty() ? 1 : tuning::kFirstShare) {
  if (!prices_.empty()) return;
  prices_.resize(static_cast<std::size_t>(bins.count) * bins.columns);
  if (bins.out_column >= 0) price_outliers();
}

// At no price, every point would be left out.
void Descent::price_outliers() {
  const Problem& problem = bins_->problem;
  std::vector<double> costs(problem.points.n);
  for_each_nearest(problem.points, centers_, Control(), effort_,
                   [&](int i, const NearestTwo& found) { costs[i] = problem.points.w[i] * found.distance; });
  if (const double rate = problem.outliers.rate(costs); rate < kInfinity)
    prices_[bins_->k * bins_->columns + bins_->out_column] = rate;
}

bool Descent::gather(Reach reach, const Control& control) {
  moved_ = 0;
  if (!partition_.labels.empty())
    return border_.gather(*bins_, centers_, prices_, reach, partition_.labels, control, effort_);
  Labels labels;
  if (!border_.gather(*bins_, centers_, prices_, reach, labels, control, effort_)) return false;
  set_labels(std::move(labels));
  if (bins_->problem.conflicts.empty()) return true;
  part_links();
  return gather(reach, control);
}

// The steps keep cannot-linked points apart, but would choose badly which of two must go.
void Descent::part_links() {
  const Problem& problem = bins_->problem;
  Labels labels = partition_.labels;
  effort_.work += work_to_assign(problem);
  if (!assign_greedily(problem, centers_, labels)) return;
  for (int i : problem.conflicts.points())
    if (partition_.labels[i] == problem.k) labels[i] = problem.k;
  set_labels(std::move(labels));
}

// Assigns the border's points. False if their options could not meet the limits.
bool Descent::step(int sweeps, const Control& control) {
  border_.measure(partition_, centers_, effort_);
  border_.bar_links(partition_);
  const bool met = bins_->is_flow() ? flow_.solve(border_, partition_, prices_, control, effort_)
                                    : ascend(border_, partition_, prices_, sweeps, control, effort_);
  moved_ += border_.apply(partition_, effort_);
  return met;
}

bool Descent::assign(const Control& control) {
  Reach reach{share_};
  const int most = bins_->count > tuning::kRanked ? tuning::kMostWidenings : 1;
  for (int pass = 0; pass <= most; ++pass) {
    if (!gather(reach, control)) return false;
    const bool met = step(tuning::kFirstSweeps, control);
    if (met && !reach.wild) break;
    // Arbitrary bins only show the prices the way. The next pass finds better ones.
    reach = {1, met || reach.share < 1 ? 0 : ++wild_};
  }
  share_ = tuning::kFirstShare;
  return !control.stopped();
}

void Descent::settle_prices(const Control& control) {
  for (int pass = 0; pass < tuning::kMostWidenings && assign(control); ++pass)
    if (moved_ == 0) return;
}

// A center without points goes to the costliest point.
void Descent::follow_means(double stride) {
  const Points& points = bins_->problem.points;
  const std::size_t d = points.d;
  std::vector<double> costs;
  for (int c = 0; c < bins_->k; ++c) {
    double* center = &centers_[c * d];
    if (partition_.size[c] > 0) {
      for (std::size_t t = 0; t < d; ++t)
        center[t] = partition_.mean(c)[t] + (stride - 1) * (partition_.mean(c)[t] - center[t]);
      continue;
    }
    for (int i = static_cast<int>(costs.size()); i < points.n; ++i) {
      const int own = partition_.labels[i];
      costs.push_back(own == bins_->k
                          ? -1
                          : points.w[i] * squared_distance(points.row(i), partition_.mean(own), points.d));
    }
    const auto costliest = std::ranges::max_element(costs);
    std::copy_n(points.row(static_cast<int>(costliest - costs.begin())), d, center);
    *costliest = -1;
    effort_.work += points.n * mssc::work::visit(points.d);
  }
}

bool Descent::relax(const Control& control, Goal goal) {
  const double tolerance = std::max(goal.tolerance, tuning::kFinalGain);
  double cost = partition_.priced_cost(prices_);
  for (int pass = 0, failures = 0; pass < tuning::kMostPasses; ++pass) {
    const double before = cost;
    follow_means(1);
    if (!gather({share_}, control)) break;
    bool met = true;
    for (int steps = 0; steps < tuning::kMostSteps && !control.stopped(); ++steps) {
      const int earlier = moved_;
      met = step(tuning::kSweeps, control);
      const double last = std::exchange(cost, partition_.priced_cost(prices_));
      if (!met || moved_ == earlier || moved_ > tuning::kWornBorder * border_.size()) break;
      if (steps > 0 && last - cost <= tolerance * cost / 4) break;
      follow_means(tuning::kOvershoot);
    }
    if (!met && ++failures < tuning::kRepairBorders) {
      share_ = 1;
      if (!assign(control)) break;
      cost = partition_.priced_cost(prices_);
      continue;
    }
    share_ = std::max(tuning::kLeastShare, tuning::kSharePerMove * moved_ / bins_->problem.points.n);
    share_ = std::min(share_, tuning::kFirstShare);
    if (moved_ == 0 || (pass > 0 && !(before - cost > tolerance * cost))) break;
    if (pass > 0 && cost - goal.rival > std::min(goal.hope, tuning::kHope) * (before - cost)) return false;
  }
  return cost < goal.rival;
}

bool Descent::repair(const Control& control) {
  if (bins_->divisible) return true;
  const Problem& problem = bins_->problem;
  effort_.work += (mssc::work::kLabel + 2.0 * bins_->columns) * problem.points.n;
  if (problem.allows(partition_.labels)) return true;
  for (int attempt = 0; attempt < tuning::kRepairBorders; ++attempt) {
    follow_means(1);
    const double share = std::max(share_, tuning::kPolishPoints / problem.points.n);
    if (!gather(attempt ? Reach{1, ++wild_} : Reach{share}, control)) return false;
    if (Chains(partition_, border_, prices_, control, effort_).repair()) return true;
  }
  return false;
}

void Descent::polish(const Control& control) {
  if (bins_->divisible) return;
  const double share = std::max(tuning::kLeastShare, tuning::kPolishPoints / bins_->problem.points.n);
  for (int rounds = 0; rounds < tuning::kMostPolishes;) {
    follow_means(1);
    if (!gather({std::min(share, 2 * tuning::kFirstShare)}, control)) return;
    Chains chains(partition_, border_, prices_, control, effort_);
    for (; rounds < tuning::kMostPolishes; ++rounds) {
      const double before = partition_.cost;
      moved_ += chains.improve();
      if (!(before - partition_.cost > tuning::kFinalGain * before)) break;
    }
    ++rounds;
    if (moved_ <= tuning::kLeastShare * border_.size()) return;
  }
}

}  // namespace mssc::limited
