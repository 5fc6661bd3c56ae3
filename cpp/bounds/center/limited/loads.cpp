#include "bounds/center/limited/loads.h"

#include <algorithm>
#include <bit>

namespace mssc {

double Kind::most(const double* multipliers) const {
  double sum = 0;
  for (const Range& range : ranges) sum += range.most(*multipliers++);
  return sum;
}

Loads::Loads(const Problem& problem, const Blocks& blocks)
    : count(problem.limits.count),
      error(rounding(2.0 * (blocks.n + blocks.d + count + problem.conflicts.pairs().size()) + 400)),
      a(static_cast<std::size_t>(blocks.slots()) * count),
      w(blocks.w),
      low(static_cast<std::size_t>(padded(blocks.count)) * count),
      high(low),
      lightest(padded(blocks.count)),
      heaviest(lightest) {
  const Limits& limits = problem.limits;
  for (int r = 0; r < count; ++r) {
    double mean = 0;
    for (int i = 0; i < blocks.n; ++i) mean += std::abs(limits.load(i)[r]) / blocks.n;
    factors.push_back(mean > 0 ? std::ldexp(1, -std::ilogb(1.4 * mean)) : 1);
  }
  for (std::vector<int>& clusters : limits.kinds(problem.k)) {
    std::vector<Range> ranges;
    for (int r = 0; r < count; ++r) {
      const Range range = limits.of(clusters[0])[r];
      ranges.push_back({range.low * factors[r], range.high * factors[r]});
    }
    kinds.push_back({std::move(clusters), std::move(ranges)});
  }
  const std::size_t stride = padded(blocks.count);
  for (int slot = 0; slot < blocks.n; ++slot) {
    const int i = blocks.point_at[slot], lane = slot % kLanes;
    const std::size_t b = slot / kLanes;
    lightest[b] = lane ? lesser(lightest[b], w[slot]) : w[slot];
    heaviest[b] = greater(heaviest[b], w[slot]);
    if (!problem.outliers.empty() && problem.outliers.standing[i] == Standing::kOut) w[slot] = 0;
    for (int r = 0; r < count; ++r) {
      const double load = a[(b * count + r) * kLanes + lane] = limits.load(i)[r] * factors[r];
      low[r * stride + b] = lane ? lesser(low[r * stride + b], load) : load;
      high[r * stride + b] = lane ? greater(high[r * stride + b], load) : load;
    }
  }
}

double Loads::charge(int slot, const double* multipliers) const {
  const double* loads = block(slot / kLanes) + slot % kLanes;
  double sum = 0;
  for (int r = 0; r < count; ++r) sum += multipliers[r] * loads[r * kLanes];
  return sum;
}

Horizon::Horizon(const Blocks& blocks, const Loads& loads, const Aligned<double>& prices)
    : blocks_(blocks), loads_(loads), highest_(padded(blocks.count), -kInfinity) {
  for (int slot = 0; slot < blocks.n; ++slot)
    highest_[slot / kLanes] = greater(highest_[slot / kLanes], prices[slot]);
}

MSSC_KERNEL void Horizon::list(const double* center, double boost, const double* multipliers, double reach,
                               double margin, std::vector<int>& near) const {
  const int d = blocks_.d, count = loads_.count;
  const std::size_t stride = padded(blocks_.count);
  const double error = loads_.error;
  near.clear();
  for (int first = 0; first < blocks_.count; first += kLanes) {
    double distance[kLanes] = {}, room[kLanes];
    for (int t = 0; t < d; ++t) {
      const double *low = &blocks_.low[t * stride + first], *high = &blocks_.high[t * stride + first];
      const double c = center[t];
      MSSC_LANES(i) {
        const double outside = c - lesser(greater(c, low[i]), high[i]);
        distance[i] += outside * outside;
      }
    }
    const double *lightest = &loads_.lightest[first], *heaviest = &loads_.heaviest[first];
    const double* highest = &highest_[first];
    MSSC_LANES(i) {
      const double inside = boost * (1 + error) - distance[i] * (1 - error);
      room[i] = highest[i] + error * std::abs(highest[i]) + margin +
                greater(lightest[i] * inside, heaviest[i] * inside);
    }
    for (int r = 0; r < count; ++r) {
      const double *low = &loads_.low[r * stride + first], *high = &loads_.high[r * stride + first];
      const double m = multipliers[r], doubt = reach + error * std::abs(m);
      MSSC_LANES(i) room[i] += doubt * greater(high[i], -low[i]) - lesser(m * low[i], m * high[i]);
    }
    unsigned live = 0;
#pragma omp simd reduction(| : live)
    for (int i = 0; i < kLanes; ++i) live |= static_cast<unsigned>(!(room[i] < 0)) << i;
    for (; live; live &= live - 1)
      if (const int b = first + std::countr_zero(live); b < blocks_.count) near.push_back(b);
  }
}

}  // namespace mssc
