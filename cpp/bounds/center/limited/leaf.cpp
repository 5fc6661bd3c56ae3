#include "bounds/center/limited/leaf.h"

#include <algorithm>

namespace mssc {

double place_center(const std::vector<double>& low, const std::vector<double>& high,
                    const std::vector<float>& shift, std::vector<double>& center) {
  double boost = 0;
  for (std::size_t t = 0; t < low.size(); ++t) {
    center[t] = (low[t] + high[t]) / 2 + shift[t];
    const double far = greater(center[t] - low[t], high[t] - center[t]);
    boost += far * far;
  }
  return boost * (1 + rounding(low.size() + 4.0));
}

LeafBound::LeafBound(const Market& market)
    : market_(market),
      dual_(market.dual),
      unpacked_(dual_.exclusion.size()),
      packed_(dual_.exclusion.graph.pairs().size()) {}

// The positive parts of a block's terms, each raised by its own error.
MSSC_INLINE void LeafBound::bound_terms(int b, const Column& column, double boost,
                                        double* __restrict out) const {
  const Loads& loads = *dual_.loads;
  const double *w = &loads.w[b * kLanes], *price = &market_.prices[b * kLanes], *a = loads.block(b);
  const double error = loads.error;
  double size[kLanes];
  dual_.blocks.distances(b, column.center.data(), out);
  MSSC_LANES(i) {
    size[i] = std::abs(price[i]) + w[i] * (out[i] + boost);
    out[i] = price[i] - w[i] * (out[i] - boost);
  }
  for (int r = 0; r < loads.count; ++r) {
    const double m = column.multipliers[r];
    MSSC_LANES(i) {
      out[i] -= m * a[r * kLanes + i];
      size[i] += std::abs(m * a[r * kLanes + i]);
    }
  }
  MSSC_LANES(i) {
    const double term = out[i] + error * size[i];
    out[i] = w[i] == 0 || term < 0 ? 0 : term;  // a NaN stays
  }
}

// Also notes the terms of the points with cannot-links.
MSSC_KERNEL double LeafBound::sum_terms(const Column& column, double boost) {
  market_.horizon.list(column.center.data(), boost, column.multipliers.data(), 0, 0, near_);
  double sum[kLanes] = {}, terms[kLanes];
  for (int b : near_) {
    bound_terms(b, column, boost, terms);
    MSSC_LANES(i) sum[i] += terms[i];
  }
  std::size_t visited = near_.size();
  for (int j = 0; j < dual_.exclusion.size(); ++j) {
    const int slot = dual_.blocks.slot_of[dual_.exclusion.points[j]];
    unpacked_[j] = 0;
    if (!std::ranges::binary_search(near_, slot / kLanes)) continue;
    bound_terms(slot / kLanes, column, boost, terms);
    unpacked_[j] = terms[slot % kLanes];
    ++visited;
  }
  work += (dual_.blocks.count + visited * kLanes) * (0.5 * dual_.blocks.d + dual_.loads->count + 1);
  return lane_sum(sum);
}

double LeafBound::operator()(const Column& column, double boost, const std::vector<int>& barred) {
  const double sum = sum_terms(column, boost);
  // What a cluster gives up covers every cannot-link, so it weighs at least as much as any packing of them.
  double forgone = 0;
  for (int j : barred) forgone += std::exchange(unpacked_[j], 0);
  const std::vector<Pair>& pairs = dual_.exclusion.graph.pairs();
  for (std::size_t e = 0; e < pairs.size(); ++e) {
    forgone += packed_[e] = lesser(unpacked_[pairs[e].a], unpacked_[pairs[e].b]);
    unpacked_[pairs[e].a] -= packed_[e];
    unpacked_[pairs[e].b] -= packed_[e];
  }
  double most = 0, size = sum;
  for (int r = 0; r < dual_.loads->count; ++r) {
    const double part = dual_.loads->kinds[column.kind].ranges[r].most(column.multipliers[r]);
    most += part;
    size += std::abs(part);
  }
  const double steps = near_.size() + barred.size() + 2.0 * pairs.size() + dual_.loads->count + 16;
  const double bound = most + sum - forgone + rounding(steps) * size;
  return std::isfinite(bound) ? bound : kInfinity;
}

// The packing is exact if it uses up each excluded point's term, and packs no link that has both ends
// excluded.
int LeafBound::loosest_conflict(const Column& column) const {
  std::vector<bool> excluded(unpacked_.size());
  for (int j : column.excluded) excluded[j] = true;
  const std::vector<Pair>& pairs = dual_.exclusion.graph.pairs();
  std::pair<double, int> loosest = {0, -1};
  for (int e = 0; e < std::ssize(pairs); ++e) {
    const auto [a, b] = pairs[e];
    const double loose =
        excluded[a] * unpacked_[a] + excluded[b] * unpacked_[b] + (excluded[a] && excluded[b]) * packed_[e];
    if (packed_[e] > 0 && loose > loosest.first) loosest = {loose, e};
  }
  return loosest.second;
}

}  // namespace mssc
