#include "heuristic/limited/descent.h"

#include <algorithm>
#include <bit>

#include "heuristic/assignment.h"
#include "heuristic/limited/ascent.h"
#include "heuristic/limited/chains.h"
#include "heuristic/limited/quotas.h"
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
  part_links(control);
  return gather(reach, control);
}

// The steps keep cannot-linked points apart, but would choose badly which of two must go.
void Descent::part_links(const Control& control) {
  const Problem& problem = bins_->problem;
  Labels labels = partition_.labels;
  effort_.work += work_to_assign(problem);
  if (!assign_greedily(problem, centers_, labels)) {
    Random random(std::bit_cast<std::uint64_t>(partition_.cost));
    labels = nearest_centers(problem.points, centers_);
    const double steps = tuning::kRecolorSteps * std::ssize(problem.conflicts.pairs());
    effort_.work += mssc::work::kRepairStep * recolor(problem, labels, steps, random, control);
    for (int i = 0; i < problem.points.n; ++i)
      if (problem.conflicts.of(i).empty()) labels[i] = partition_.labels[i];
  }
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

bool Descent::assign(const Control& control, bool insist) {
  const Control endless, &polled = insist ? endless : control;
  Reach reach{share_};
  const int widenings = bins_->count > tuning::kRanked ? tuning::kMostWidenings : 1;
  const int most = bins_->is_flow() ? widenings : tuning::kMostAscents;
  for (int pass = 0; pass <= most; ++pass) {
    if (!gather(reach, polled)) return false;
    const bool hurry = control.stopped() && !bins_->divisible;
    const bool met = step(hurry ? tuning::kSweeps : tuning::kFirstSweeps, polled);
    if ((met && !reach.wild) || (hurry && (met || !bins_->is_flow()))) break;
    // Arbitrary bins only show the prices the way. The next pass finds better ones.
    reach = {1, met || reach.share < 1 || !bins_->is_flow() ? 0 : ++wild_};
  }
  share_ = tuning::kFirstShare;
  return !polled.stopped();
}

void Descent::settle_prices(const Control& control) {
  for (int pass = 0; pass < tuning::kMostWidenings && assign(control); ++pass)
    if (moved_ == 0) return;
}

// A center without points splits the cluster of the costliest point, and takes its prices.
void Descent::follow_means(double stride) {
  const Points& points = bins_->problem.points;
  const std::size_t d = points.d, columns = bins_->columns;
  std::vector<double> costs;
  for (int c = 0; c < bins_->k; ++c) {
    const auto place = [&](const double* from, const double* towards, double share) {
      for (std::size_t t = 0; t < d; ++t) centers_[c * d + t] = from[t] + share * (towards[t] - from[t]);
    };
    if (partition_.size[c] > 0) {
      place(partition_.mean(c), &centers_[c * d], 1 - stride);
      continue;
    }
    if (costs.empty()) costs = partition_.point_costs(effort_);
    const auto costliest = std::ranges::max_element(costs) - costs.begin();
    const int split = partition_.labels[costliest];
    costs[costliest] = -1;
    if (split == bins_->k) continue;
    place(partition_.mean(split), points.row(static_cast<int>(costliest)), mssc::tuning::kSplitShare);
    std::copy_n(prices_.begin() + split * columns, columns, prices_.begin() + c * columns);
  }
}

// Steps on one border, until they gain little or it is worn. False if its options could not meet the limits.
bool Descent::follow_border(double tolerance, const Control& control) {
  for (int steps = 0, rises = 0;
       steps < tuning::kMostSteps && rises < tuning::kMostRises && !control.stopped(); ++steps) {
    const int earlier = moved_;
    const double before = partition_.priced_cost(prices_);
    if (!step(tuning::kSweeps, control)) return false;
    if (moved_ == earlier || moved_ > tuning::kWornBorder * border_.size()) break;
    if (steps > 0 && !has_gained(before, tolerance / 4)) break;
    rises += partition_.priced_cost(prices_) > before;
    follow_means(tuning::kOvershoot);
  }
  return true;
}

// The cost also rises, while an ascent's prices are on their way.
bool Descent::has_gained(double before, double tolerance) const {
  const double gain = before - partition_.priced_cost(prices_), n = bins_->problem.points.n;
  if (bins_->is_flow()) return gain > tolerance * before;
  return std::abs(gain) > std::max(tolerance, tuning::kAscentNoise * bins_->count / n / n) * std::abs(before);
}

bool Descent::relax(const Control& control, Goal goal) {
  const double tolerance = std::max(goal.tolerance, tuning::kFinalGain);
  for (int pass = 0, failures = 0, rises = 0; pass < tuning::kMostPasses && rises < tuning::kMostRises;
       ++pass) {
    const double before = partition_.priced_cost(prices_);
    follow_means(1);
    if (!gather({share_}, control)) break;
    if (!follow_border(tolerance, control) && ++failures <= tuning::kMostAscents) {
      share_ = tuning::kFirstShare;
      if (bins_->is_flow() && !assign(control)) break;
      continue;
    }
    share_ = median(tuning::kLeastShare, tuning::kSharePerMove * moved_ / bins_->problem.points.n,
                    tuning::kFirstShare);
    if (moved_ == 0 || (pass > 0 && !has_gained(before, tolerance))) break;
    const double cost = partition_.priced_cost(prices_);
    rises += cost > before;
    if (pass > 0 && cost - goal.rival > std::min(goal.hope, tuning::kHope) * std::abs(before - cost))
      return false;
  }
  return partition_.priced_cost(prices_) < goal.rival;
}

bool Descent::step_by_quotas(Reach reach, const Control& control) {
  if (!gather(reach, control)) return false;
  border_.measure(partition_, centers_, effort_);
  border_.bar_links(partition_);
  const bool met = meet_quotas(border_, partition_, prices_, control, effort_);
  moved_ += border_.apply(partition_, effort_);
  return met;
}

// The flow splits a few points, and rounding them can overfill a bin. Where all its neighbours are full too,
// no short chain mends that. So the flow leaves ever more room for the rounding, as far as the ranges allow.
bool Descent::round_with_room(const Control& control) {
  Reach reach{tuning::kFirstShare};
  double room = tuning::kFirstRoom * bins_->unit[0];
  for (int rooms = 0, widenings = 0; rooms < tuning::kMostRooms && gather(reach, control);) {
    border_.measure(partition_, centers_, effort_);
    border_.bar_links(partition_);
    Prices prices = prices_;
    if (!flow_.solve(border_, partition_, prices, control, effort_, room)) {
      // The bins with room to spare may be so far out that no point has them among its options.
      if (++widenings > tuning::kRoomWidenings) return false;
      reach = {1, ++wild_};
      continue;
    }
    prices_ = std::move(prices);
    moved_ += border_.apply(partition_, effort_);
    if (bins_->problem.allows(partition_.labels)) return true;
    // Arbitrary bins only show the prices the way, so the same room gets another pass.
    if (!reach.wild) room *= 2;
    reach = {tuning::kFirstShare};
    ++rooms;
  }
  return false;
}

bool Descent::repair(const Control& control, bool insist) {
  if (bins_->divisible) return true;
  const Problem& problem = bins_->problem;
  const auto feasible = [&] {
    effort_.work += (mssc::work::kLabel + 2.0 * bins_->columns) * problem.points.n;
    return problem.allows(partition_.labels);
  };
  if (feasible()) return true;
  const Control endless, &polled = insist ? endless : control;
  const double share = std::max(share_, tuning::kPolishPoints / problem.points.n);
  const auto reach = [&](int attempt) {
    return Reach{std::ldexp(share, 2 * attempt), attempt > 1 ? ++wild_ : 0};
  };
  if (has_quotas(*bins_)) {
    bool met = false;
    for (int attempt = 0; attempt < tuning::kRepairBorders && !met; ++attempt)
      met = step_by_quotas(reach(attempt), polled);
    for (int steps = 1; met && steps < tuning::kQuotaSteps && moved_ > bins_->count && !control.stopped();
         ++steps) {
      follow_means(1);
      met = step_by_quotas(reach(0), polled);
    }
    if (feasible()) return true;
  }
  const bool large = problem.points.n >= tuning::kRoomyCluster * bins_->k;
  if (bins_->is_flow() && large && round_with_room(polled)) return true;
  const double grace = insist * (effort_.work + tuning::kGrace + tuning::kGracePerPoint * problem.points.n);
  // After a stop there is no time for a border that may prove too narrow twice.
  for (int attempt = 0; attempt < tuning::kRepairBorders; attempt += 1 + control.stopped()) {
    follow_means(1);
    if ((effort_.work >= grace && control.stopped()) || !gather(reach(attempt), polled)) return false;
    if (Chains(partition_, border_, prices_, control, effort_).repair(grace)) return true;
    if (bins_->is_flow() && !large && attempt == 0 && round_with_room(polled)) return true;
  }
  return false;
}

bool Descent::gather_for_chains(const Control& control) {
  follow_means(1);
  const double share = tuning::kPolishPoints / bins_->problem.points.n;
  return gather({median(tuning::kLeastShare, share, 2 * tuning::kFirstShare)}, control);
}

// Returns how many points moved.
int Descent::improve_by_chains(const Control& control) {
  Chains chains(partition_, border_, prices_, control, effort_);
  int moved = 0;
  for (int round = 0; round < tuning::kChainRounds; ++round) {
    const double before = partition_.cost;
    moved += chains.improve();
    if (!(before - partition_.cost > tuning::kFinalGain * before)) break;
  }
  return moved;
}

void Descent::polish(const Control& control) {
  for (int pass = 0; !bins_->divisible && pass < tuning::kMostPolishes && gather_for_chains(control); ++pass)
    if (improve_by_chains(control) <= tuning::kLeastShare * border_.size()) return;
}

void Descent::kick(int times, Random& random, const Control& control) {
  const int n = bins_->problem.points.n;
  const bool rounded = partition_.priced_cost(prices_) < partition_.cost * (1 - tuning::kKickGap);
  if (bins_->divisible || !(rounded || n < tuning::kSmallCluster * bins_->k)) return;
  if (!gather_for_chains(control)) return;
  const double until = effort_.work + times * tuning::kKickWork;
  for (; times > 0 && effort_.work < until && !control.stopped(); --times) {
    Partition before = partition_;
    effort_.work += mssc::work::kLabel * n;
    const bool feasible = Chains(partition_, border_, prices_, control, effort_).kick(random);
    if (feasible) improve_by_chains(control);
    if (!(feasible && partition_.cost < before.cost)) partition_ = std::move(before);
  }
}

}  // namespace mssc::limited
