#include "bounds/center/limited/selection.h"

#include <algorithm>

namespace mssc {

Market::Market(const Dual& priced, const Aligned<double>& at)
    : dual(priced), prices(at), horizon(dual.blocks, *dual.loads, at), steepness(at.size(), 1) {
  for (int slot = 0; slot < dual.blocks.n; ++slot) {
    steepness[slot] = 1 / (dual.scale[slot] + 1e40 * kUnderflow);
    mean_scale += dual.scale[slot] / dual.blocks.n;
  }
}

Selection::Selection(const Market& market)
    : market_(market),
      dual_(market.dual),
      knapsack_(dual_, market.prices, market.steepness),
      terms_(dual_.exclusion.size()),
      lanes_(2 * dual_.blocks.d * kLanes) {}

MSSC_KERNEL void Selection::gather(const Column& column, double boost, double reach, double margin,
                                   Reachable& out) {
  const Blocks& blocks = dual_.blocks;
  const Loads& loads = *dual_.loads;
  const double *center = column.center.data(), *multipliers = column.multipliers.data();
  // Dropping some of a few blocks saves less than a second gathering costs.
  if (blocks.count <= kFewBlocks) reach = Reachable::kNever;
  market_.horizon.list(center, boost, multipliers, reach, margin, out.blocks);
  work_ += (blocks.count + out.blocks.size() * kLanes) * (0.5 * blocks.d + loads.count + 1) + kTallyWork;
  out.costs.clear();
  out.costs.resize(out.blocks.size() * kLanes);
  std::size_t kept = 0;
  for (int b : out.blocks) {
    double room[kLanes];
    double* __restrict cost = &out.costs[kept * kLanes];
    blocks.distances(b, center, room);
    const double *w = &loads.w[b * kLanes], *price = &market_.prices[b * kLanes], *a = loads.block(b);
    MSSC_LANES(i) {
      const double own = w[i] * (room[i] - boost);
      cost[i] = w[i] > 0 ? own : Reachable::kNever;
      room[i] = price[i] - cost[i] + margin;
    }
    for (int r = 0; r < loads.count; ++r) {
      const double m = multipliers[r];
      MSSC_LANES(i) room[i] += reach * std::abs(a[r * kLanes + i]) - m * a[r * kLanes + i];
    }
    int live = 0;
#pragma omp simd reduction(| : live)
    for (int i = 0; i < kLanes; ++i) live |= room[i] > 0;
    out.blocks[kept] = b;
    kept += live;
  }
  out.blocks.resize(kept);
  out.costs.resize(kept * kLanes);
  out.anchor = column.multipliers;
  out.reach = std::cmp_equal(kept, blocks.count) ? Reachable::kNever : reach;
  for (int j : column.excluded) out.exclude(blocks.slot_of[dual_.exclusion.points[j]]);
}

// Narrows the hinges until they hide little, and gathers again whenever a multiplier ends its reach.
Tally Selection::sharpen(Column& column, double boost, const Finish& finish) {
  double radius = 2 * softness_ * column.grain;
  for (int round = 0;; ++round) {
    const double tolerance = std::max(0.1 * finish.precision, 0.01 * softness_ * column.grain);
    const Tally tally = knapsack_.minimize(reachable_, column, {softness_, tolerance, finish.enough}, radius);
    if (!(tally.exact > finish.enough) || round == kMostGatherings) return tally;
    double moved = 0;
    for (std::size_t r = 0; r < column.multipliers.size(); ++r)
      moved = greater(moved, std::abs(column.multipliers[r] - reachable_.anchor[r]));
    if (moved > 0.99 * reachable_.reach) {
      radius = 2 * moved;
      gather(column, boost, 4 * moved, softness_ * column.grain, reachable_);
    } else if (tally.taken - tolerance > finish.hopeless || softness_ < kLeastSoftness ||
               tally.exact - tally.taken + tolerance < finish.precision) {
      return tally;
    } else {
      radius = 0.5 * softness_ * column.grain;
      softness_ /= kSharpening;
    }
  }
}

bool Selection::resolve_conflicts(Column& column, double boost) {
  const Exclusion& exclusion = dual_.exclusion;
  for (int j = 0; j < exclusion.size(); ++j) {
    const int i = exclusion.points[j];
    terms_[j] = dual_.term(i, column) + dual_.problem.points.w[i] * boost;
  }
  work_ += 4.0 * exclusion.size() * (dual_.blocks.d + 4);
  for (int j : column.excluded) terms_[j] = 0;
  const std::size_t before = column.excluded.size();
  exclusion.resolve(terms_, column.excluded);
  for (std::size_t at = before; at < column.excluded.size(); ++at)
    reachable_.exclude(dual_.blocks.slot_of[exclusion.points[column.excluded[at]]]);
  return column.excluded.size() > before;
}

Tally Selection::choose(Column& column, double boost, const Finish& finish) {
  if (!(column.grain > 0)) column.grain = market_.mean_scale;
  softness_ = std::min(finish.softness, 1.0);
  const double reach = (kLeastReach + 2 * std::min(finish.softness, 1e3)) * column.grain;
  gather(column, boost, reach, softness_ * column.grain, reachable_);
  Tally tally = sharpen(column, boost, finish);
  for (int round = 0; round < kMostResolutions && resolve_conflicts(column, boost); ++round)
    tally = sharpen(column, boost, finish);
  return tally;
}

// If no points meet the limits the gain falls without end, and would take all accuracy with it.
void Selection::measure(Column& column, double softness) {
  const double deduction = dual_.deduction(column), all = market_.mean_scale * dual_.blocks.n;
  column.gain =
      choose(column, 0, {softness, dual_.precision, deduction - kDeepestFall * all}).exact - deduction;
}

std::vector<int> Selection::members(const Column& column) {
  gather(column, 0, 0, 0, reachable_);
  std::vector<int> found;
  for (int at = 0; at < std::ssize(reachable_.blocks); ++at) {
    double terms[kLanes];
    knapsack_.terms(reachable_, at, column.multipliers.data(), terms);
    for (int i = 0; i < kLanes; ++i)
      if (terms[i] > 0) found.push_back(dual_.blocks.point_at[reachable_.blocks[at] * kLanes + i]);
  }
  work_ += 4 * reachable_.costs.size();
  return found;
}

MSSC_KERNEL void Selection::weigh(Column& column, double* pull, double* squares) {
  const Blocks& blocks = dual_.blocks;
  const int d = blocks.d, size = static_cast<int>(reachable_.blocks.size());
  double weight[kLanes] = {}, count[kLanes] = {}, scales[kLanes] = {};
  double* __restrict sums = lanes_.data();
  std::fill_n(sums, lanes_.size(), 0.0);
  for (int at = 0; at < size; ++at) {
    const int b = reachable_.blocks[at];
    double taken[kLanes];
    knapsack_.shares(reachable_, at, column.multipliers.data(), softness_, taken);
    const double *w = &blocks.w[b * kLanes], *scale = &dual_.scale[b * kLanes], *x = blocks.block(b);
    MSSC_LANES(i) {
      count[i] += taken[i];
      scales[i] += taken[i] * scale[i];
      weight[i] += taken[i] *= w[i];
    }
    for (int t = 0; t < d; ++t) {
      const double c = column.center[t];
      MSSC_LANES(i) {
        const double offset = x[t * kLanes + i] - c;
        sums[2 * t * kLanes + i] += taken[i] * offset;
        sums[(2 * t + 1) * kLanes + i] += taken[i] * offset * offset;
      }
    }
  }
  work_ += size * kLanes * (0.7 * d + 2) + 20 * d;
  column.weight = lane_sum(weight);
  if (lane_sum(scales) > 0) column.grain = lane_sum(scales) / lane_sum(count);
  for (int t = 0; t < d; ++t) {
    pull[t] = lane_sum(sums + 2 * t * kLanes);
    if (squares) squares[t] = lane_sum(sums + (2 * t + 1) * kLanes);
  }
}

}  // namespace mssc
