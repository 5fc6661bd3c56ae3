#include "bounds/center/limited/knapsack.h"

#include <algorithm>

namespace mssc {

void Reachable::exclude(int slot) {
  const auto found = std::ranges::lower_bound(blocks, slot / kLanes);
  if (found != blocks.end() && *found == slot / kLanes)
    costs[(found - blocks.begin()) * kLanes + slot % kLanes] = kNever;
}

Knapsack::Knapsack(const Dual& dual, const Aligned<double>& prices, const Aligned<double>& steepness)
    : loads_(*dual.loads),
      prices_(prices.data()),
      scales_(dual.scale.data()),
      steepness_(steepness.data()),
      next_(loads_.count),
      gradient_(next_),
      least_(next_),
      most_(next_) {
  here_ = there_ = {next_, std::vector<double>(next_.size() * next_.size()), {}};
}

// With a single limit this also sums the slopes. With more it leaves the shares and bends for that.
template <bool kSingle>
MSSC_INLINE Tally Knapsack::sum_hinges(const Reachable& reachable, const double* multipliers, double softness,
                                       Slopes& slopes) {
  double exact[kLanes] = {}, taken[kLanes] = {}, lift[kLanes] = {}, sum[kLanes] = {}, curvature[kLanes] = {};
  const double sharpness = 1 / softness, m = multipliers[0];
  for (int at = 0, size = static_cast<int>(reachable.blocks.size()); at < size; ++at) {
    const int b = reachable.blocks[at];
    const double *price = prices_ + b * kLanes, *cost = &reachable.costs[at * kLanes], *a = loads_.block(b);
    const double *scale = scales_ + b * kLanes, *steepness = steepness_ + b * kLanes;
    double general[kLanes];
    if (!kSingle) terms(reachable, at, multipliers, general);
    double* __restrict shares = kSingle ? nullptr : &shares_[at * kLanes];
    double* __restrict bends = kSingle ? nullptr : &bends_[at * kLanes];
    MSSC_LANES(i) {
      const double term = kSingle ? price[i] - cost[i] - m * a[i] : general[i];
      const double slope = steepness[i] * sharpness, wanted = term * slope + 0.5;
      const double share = lesser(positive(wanted), 1.0), bend = share == wanted ? slope : 0;
      exact[i] += positive(term);
      taken[i] += share * term;
      lift[i] += scale[i] * (share - share * share);
      if constexpr (kSingle) {
        sum[i] += share * a[i];
        curvature[i] += bend * (a[i] * a[i]);
      } else {
        shares[i] = share;
        bends[i] = bend;
      }
    }
  }
  slopes.sums[0] = lane_sum(sum);
  slopes.curvature[0] = lane_sum(curvature);
  const double gain = lane_sum(taken);
  return {lane_sum(exact), gain, gain + softness / 2 * lane_sum(lift)};
}

MSSC_KERNEL Tally Knapsack::tally(const Reachable& reachable, const Kind& kind, const double* multipliers,
                                  double softness, Slopes& slopes) {
  const int count = loads_.count, size = static_cast<int>(reachable.blocks.size());
  const Tally hinges = count == 1 ? sum_hinges<true>(reachable, multipliers, softness, slopes)
                                  : sum_hinges<false>(reachable, multipliers, softness, slopes);
  slopes.binding.clear();
  for (int r = 0; r < count; ++r) {
    if (count > 1) {
      double sum[kLanes] = {};
      for (int at = 0; at < size; ++at) {
        const double *a = loads_.block(reachable.blocks[at]) + r * kLanes, *share = &shares_[at * kLanes];
        MSSC_LANES(i) sum[i] += share[i] * a[i];
      }
      slopes.sums[r] = lane_sum(sum);
    }
    if (multipliers[r] == 0 && kind.ranges[r].holds(slopes.sums[r])) continue;
    slopes.binding.push_back(r);
    if (count == 1) break;
    for (int s : slopes.binding) {
      double sum[kLanes] = {};
      for (int at = 0; at < size; ++at) {
        const double *a = loads_.block(reachable.blocks[at]), *bend = &bends_[at * kLanes];
        MSSC_LANES(i) sum[i] += bend[i] * a[r * kLanes + i] * a[s * kLanes + i];
      }
      slopes.curvature[r * count + s] = slopes.curvature[s * count + r] = lane_sum(sum);
    }
  }
  const double binding = static_cast<double>(slopes.binding.size());
  work += kTallyWork * count + size * kLanes * (count == 1 ? 2 : 3 + 0.5 * count + 0.3 * binding * binding);
  const double most = kind.most(multipliers);
  return {hinges.exact + most, hinges.taken + most, hinges.smooth + most};
}

// The damped Newton step in the free multipliers, by elimination.
void Knapsack::solve_free(double damping) {
  const std::size_t size = free_.size(), count = next_.size();
  system_.resize(size * size);
  step_.resize(size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j)
      system_[i * size + j] = here_.curvature[free_[i] * count + free_[j]];
    system_[i * size + i] = system_[i * size + i] * (1 + 1e-12) + damping;
    step_[i] = -gradient_[free_[i]];
  }
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t below = i + 1; below < size; ++below) {
      const double factor = system_[below * size + i] / system_[i * size + i];
      for (std::size_t j = i; j < size; ++j) system_[below * size + j] -= factor * system_[i * size + j];
      step_[below] -= factor * step_[i];
    }
  for (std::size_t i = size; i-- > 0;) {
    for (std::size_t j = i + 1; j < size; ++j) step_[i] -= system_[i * size + j] * step_[j];
    step_[i] /= system_[i * size + i];
  }
}

// Sets the next multipliers, about `radius` away at most, and returns what the quadratic model saves there.
// None passes a kink of Range::most or the end of its reach: it stops, and the others go on.
double Knapsack::propose(const Reachable& reachable, const Kind& kind, const double* multipliers,
                         double radius) {
  const int count = loads_.count;
  std::copy_n(multipliers, count, next_.begin());
  free_ = here_.binding;
  double steepest = 0, saving = 0;
  for (int r : free_) {
    const auto [low, high] = kind.ranges[r];
    const bool upper = multipliers[r] != 0 ? multipliers[r] > 0 : here_.sums[r] > high;
    gradient_[r] = (upper ? high : low) - here_.sums[r];
    least_[r] = greater(reachable.anchor[r] - reachable.reach, upper && low < high ? 0 : -kInfinity);
    most_[r] = lesser(reachable.anchor[r] + reachable.reach, !upper && low < high ? 0 : kInfinity);
    steepest = greater(steepest, std::abs(gradient_[r]));
  }
  while (steepest > 0 && !free_.empty()) {
    const int size = static_cast<int>(free_.size());
    solve_free(positive(steepest / radius - (size == 1 ? here_.curvature[free_[0] * (count + 1)] : 0)));
    double length = 1;
    int blocked = -1;
    for (int i = 0; i < size; ++i) {
      const double room = (step_[i] > 0 ? most_ : least_)[free_[i]] - next_[free_[i]];
      if (!(std::abs(room) < length * std::abs(step_[i]))) continue;
      length = room / step_[i];
      blocked = i;
    }
    for (int i = 0; i < size; ++i) {
      const int r = free_[i];
      double bent = 0;
      for (int j = 0; j < size; ++j) bent += here_.curvature[r * count + free_[j]] * length * step_[j];
      saving -= length * step_[i] * (gradient_[r] + bent / 2);
      gradient_[r] += bent;
      next_[r] = i == blocked ? (step_[i] > 0 ? most_ : least_)[r]
                              : median(least_[r], next_[r] + length * step_[i], most_[r]);
    }
    if (blocked < 0) break;
    free_.erase(free_.begin() + blocked);
  }
  return saving;
}

Tally Knapsack::minimize(const Reachable& reachable, Column& column, const Aim& aim, double radius) {
  const Kind& kind = loads_.kinds[column.kind];
  std::vector<double>& multipliers = column.multipliers;
  if (loads_.count > 1 && shares_.size() < reachable.costs.size()) {
    shares_.resize(reachable.costs.size());
    bends_.resize(reachable.costs.size());
  }
  Tally best = tally(reachable, kind, multipliers.data(), aim.softness, here_);
  for (int step = 0; step < kMostNewtonSteps && best.exact > aim.enough; ++step) {
    saving_ = propose(reachable, kind, multipliers.data(), radius);
    if (!(saving_ > 0)) break;
    double length = 0;
    bool at_kink = false;  // beyond which more may be saved
    for (int r : here_.binding) {
      length = greater(length, std::abs(next_[r] - multipliers[r]));
      at_kink |= next_[r] == 0 && multipliers[r] != 0;
    }
    const bool cut_short = length > 0.5 * radius;
    if (!at_kink && saving_ < (cut_short ? 1e-3 : 1) * aim.tolerance) return best;
    const Tally next = tally(reachable, kind, next_.data(), aim.softness, there_);
    const double saved = best.smooth - next.smooth;
    if (saved > 0 || next.exact <= aim.enough || (at_kink && saved == 0)) {
      best = next;
      multipliers.swap(next_);
      std::swap(here_, there_);
    } else if (saving_ < aim.tolerance) {
      break;
    }
    if (saved > 0.6 * saving_) {
      radius *= cut_short ? 4 : 1;
    } else if (!(saved > 0.2 * saving_)) {
      radius = length * median(0.15, saving_ / (2 * (saving_ - saved)), 0.5);
    }
  }
  next_ = multipliers;
  saving_ = 0;
  return best;
}

}  // namespace mssc
