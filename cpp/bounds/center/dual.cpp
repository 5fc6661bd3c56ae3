#include "bounds/center/dual.h"

#include <numeric>

#include "base/parallel.h"

namespace mssc {

double Dual::price_sum() const {
  return parallel_sum(blocks.slots(), kSlotsAtOnce, threads, [&](int begin, int end) {
    return std::accumulate(price.begin() + begin, price.begin() + end, 0.0);
  });
}

double Dual::toll_sum() const {
  double sum = 0;
  for (const Triple& triple : triples) sum += triple.toll;
  return sum;
}

std::vector<double> Dual::prices_by_point() const {
  std::vector<double> prices;
  grow(prices, blocks.n, threads);
  parallel_ranges(blocks.n, kSlotsAtOnce, threads, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) prices[i] = price[blocks.slot_of[i]];
  });
  return prices;
}

double Dual::correction() const {
  return problem.outliers.empty() ? 0 : problem.outliers.correction(prices_by_point());
}

double Dual::bound(double gain) const {
  double sum = price_sum() - toll_sum() - problem.k * gain + correction();
  if (loads)
    for (const Kind& kind : loads->kinds) sum -= kind.clusters.size() * kind.base;
  for (const Region& region : regions) sum -= region.count.most(region.rent);
  return sum;
}

double Dual::mean_gain() const {
  double sum = 0;
  for (const Column& column : pool) sum += column.share * column.gain;
  return sum / problem.k;
}

void Dual::waive(const Triple& triple) {
  for (int i : triple.points) price[blocks.slot_of[i]] = positive(price[blocks.slot_of[i]] - triple.toll / 2);
}

Aligned<double> Dual::reach(const Aligned<double>& prices) const {
  Aligned<double> radii(padded(blocks.count));
  parallel_ranges(blocks.count, kSlotsAtOnce / kLanes, threads, [&](int begin, int end) {
    for (int b = begin; b < end; ++b) {
      double most = 0;
#pragma omp simd reduction(max : most)
      for (int slot = b * kLanes; slot < (b + 1) * kLanes; ++slot)
        most = greater(most, prices[slot] / (blocks.w[slot] + kUnderflow));
      radii[b] = most;
    }
  });
  return radii;
}

}  // namespace mssc
