#include "center/dual.h"

#include <algorithm>
#include <numeric>

#include "base/tune.h"

namespace mssc {
namespace {

struct Nearest {
  int cluster = 0;
  double first = kInfinity, second = kInfinity;  // squared distances
};

MSSC_INLINE Nearest nearest_two(const double* x, const Centers& centers, int k, int d) {
  Nearest found;
  for (int c = 0; c < k; ++c) {
    const double distance = squared_distance(x, &centers[c * d], d);
    found.second = lesser(found.second, greater(found.first, distance));
    found.cluster = distance < found.first ? c : found.cluster;
    found.first = lesser(found.first, distance);
  }
  return found;
}

MSSC_CLONES std::vector<Nearest> nearest_by_slot(const Dual& dual, const Centers& centers) {
  std::vector<Nearest> found(dual.blocks.n);
  const int d = dual.blocks.d;
  std::vector<double> x(d);
  for (int slot = 0; slot < dual.blocks.n; ++slot) {
    for (int t = 0; t < d; ++t) x[t] = dual.blocks.block(slot / kLanes)[t * kLanes + slot % kLanes];
    found[slot] = nearest_two(x.data(), centers, dual.problem.k, d);
  }
  return found;
}

}  // namespace

double Dual::price_sum() const { return std::accumulate(price.begin(), price.end(), 0.0); }

Aligned<double> Dual::reach(const Aligned<double>& prices) const {
  Aligned<double> radii(padded(blocks.count));
  for (int b = 0; b < blocks.count; ++b) {
    double most = 0;
#pragma omp simd reduction(max : most)
    for (int slot = b * kLanes; slot < (b + 1) * kLanes; ++slot)
      most = greater(most, prices[slot] / (blocks.w[slot] + kUnderflow));
    radii[b] = most;
  }
  return radii;
}

void start_prices(Dual& dual, const Centers& centers, double upper) {
  const Blocks& blocks = dual.blocks;
  const int k = dual.problem.k;
  const std::vector<Nearest> nearest = nearest_by_slot(dual, centers);
  std::vector<double> loss(k, kUnderflow), cost(k), weight(k);
  for (int slot = 0; slot < blocks.n; ++slot) {
    const auto [c, first, second] = nearest[slot];
    loss[c] += blocks.w[slot] * (second - first), cost[c] += blocks.w[slot] * first, weight[c] += blocks.w[slot];
  }
  // The right gain is less than any center's loss and more than a new one could save.
  std::vector<double> sorted = loss;
  std::sort(sorted.begin(), sorted.end());
  const double gain = std::clamp(std::min(TUNE("g0", 0.7) * sorted[0], TUNE("g1", 0.4) * sorted[k / 2]), 0.05 * upper / k,
                                 2 * std::max(*std::max_element(cost.begin(), cost.end()), upper / k));
  for (int slot = 0; slot < blocks.n; ++slot) {
    const auto [c, first, second] = nearest[slot];
    const double w = blocks.w[slot];
    dual.price[slot] = std::min(w * (first + std::min(1.0, gain / loss[c]) * (second - first)), upper + gain);
    dual.scale[slot] = (dual.price[slot] + (std::min(cost[c], upper) + gain) * (w / weight[c])) / 4 + 1e-12 * gain;
  }
  for (int c = 0; c < k; ++c)
    dual.pool.push_back({.center = {&centers[c * blocks.d], &centers[c * blocks.d] + blocks.d}, .share = 1});
}

void refine_prices(Dual& dual, const Dual& coarse, const Centers& centers) {
  const Blocks& blocks = dual.blocks;
  const std::vector<Nearest> nearest = nearest_by_slot(dual, centers);
  for (int b = 0; b < blocks.count; ++b) {
    const int source = coarse.blocks.slot_of[b];
    const double weight = coarse.blocks.w[source], price = coarse.price[source] / weight;
    const auto [c, first, second] = nearest_two(coarse.problem.points.row(b), centers, dual.problem.k, blocks.d);
    const double along = std::clamp((price - first) / (second - first + kUnderflow), 0.0, 1.0);
    const double rest = price - first - along * (second - first);
    for (int slot = b * kLanes; slot < std::min(blocks.n, (b + 1) * kLanes); ++slot) {
      const Nearest& own = nearest[slot];
      dual.price[slot] = blocks.w[slot] * positive(own.first + along * (own.second - own.first) + rest);
      dual.scale[slot] = coarse.scale[source] * (blocks.w[slot] / weight);
    }
  }
  for (const Column& column : coarse.pool)
    if (column.share > 0) dual.pool.push_back(column);
}

}  // namespace mssc
