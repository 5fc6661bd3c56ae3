#include "bounds/center/start.h"

#include <algorithm>
#include <numeric>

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

// Being left out is one more place for an open point. Marks the points that prefer it, and returns the rate.
double leave_out(Dual& dual, std::vector<Nearest>& nearest) {
  const Outliers& outliers = dual.problem.outliers;
  const Blocks& blocks = dual.blocks;
  std::vector<double> costs;
  for (int slot : blocks.slot_of) costs.push_back(blocks.w[slot] * nearest[slot].first);
  const double rate = outliers.rate(costs);
  for (int i = 0; i < blocks.n; ++i) {
    if (outliers.standing[i] != Standing::kOpen) continue;
    const int slot = blocks.slot_of[i];
    const double cap = (rate * outliers.rows[i] - outliers.fee[i]) / blocks.w[slot];
    dual.left_out[slot] = (costs[i] + outliers.fee[i]) / outliers.rows[i] >= rate;
    nearest[slot].second = std::clamp(cap, nearest[slot].first, nearest[slot].second);
  }
  return rate;
}

// Prices above the cap add nothing. A counted rate need not exceed what the kept points ask for.
void cap_prices(Dual& dual, double rate) {
  const Outliers& outliers = dual.problem.outliers;
  const Blocks& blocks = dual.blocks;
  double asked = 0;
  for (int i = 0; i < blocks.n; ++i)
    if (const int slot = blocks.slot_of[i]; !dual.is_out(slot) && dual.left_out[slot] == 0)
      asked = std::max(asked, (dual.price[slot] + outliers.fee[i]) / outliers.rows[i]);
  if (!outliers.priced()) rate = std::min(rate, asked);
  for (int i = 0; i < blocks.n; ++i) {
    const int slot = blocks.slot_of[i];
    const double cap = positive(rate * outliers.rows[i] - outliers.fee[i]);
    if (dual.is_out(slot)) dual.price[slot] = 0;
    if (outliers.standing[i] != Standing::kOpen) continue;
    if (dual.left_out[slot] > 0 || dual.price[slot] > cap) dual.price[slot] = cap;
  }
}

void add_columns(Dual& dual, const Centers& centers, double share) {
  for (auto first = centers.begin(); first != centers.end(); first += dual.blocks.d)
    dual.pool.push_back({.center = {first, first + dual.blocks.d}, .share = share});
}

}  // namespace

void start_at_centers(Dual& dual, const Centers& centers, double upper) {
  const Blocks& blocks = dual.blocks;
  const int k = dual.problem.k;
  std::vector<Nearest> nearest = nearest_by_slot(dual, centers);
  const bool leaves_out = !dual.problem.outliers.empty();
  const double rate = leaves_out ? leave_out(dual, nearest) : kInfinity;
  const double all_weight = std::accumulate(blocks.w.begin(), blocks.w.end(), 0.0);
  std::vector<double> loss(k, kUnderflow), cost(k), weight(k);
  for (int slot = 0; slot < blocks.n; ++slot) {
    auto& [c, first, second] = nearest[slot];
    if (second == kInfinity) second = first + 4 * upper / all_weight;  // there is one cluster
    if (leaves_out && (dual.is_out(slot) || dual.left_out[slot] > 0)) continue;
    loss[c] += blocks.w[slot] * (second - first);
    cost[c] += blocks.w[slot] * first;
    weight[c] += blocks.w[slot];
  }
  // The right gain is less than any center's loss and more than a new one could save.
  std::vector<double> sorted = loss;
  std::sort(sorted.begin(), sorted.end());
  const double gain = std::clamp(std::min(0.7 * sorted[0], 0.4 * sorted[k / 2]), 0.05 * upper / k,
                                 2 * std::max(*std::max_element(cost.begin(), cost.end()), upper / k));
  for (int slot = 0; slot < blocks.n; ++slot) {
    const auto [c, first, second] = nearest[slot];
    const double w = blocks.w[slot];
    dual.price[slot] = std::min(w * (first + std::min(1.0, gain / loss[c]) * (second - first)), upper + gain);
  }
  if (leaves_out) cap_prices(dual, rate);
  for (int slot = 0; slot < blocks.n; ++slot) {
    const int c = nearest[slot].cluster;
    const double part = blocks.w[slot] / std::max(weight[c], blocks.w[slot]);
    dual.scale[slot] = (dual.price[slot] + (std::min(cost[c], upper) + gain) * part) / 4 + 1e-12 * gain;
  }
  add_columns(dual, centers, 1);
}

void start_at_coarse(Dual& dual, const Dual& coarse, const Centers& centers) {
  const Blocks& blocks = dual.blocks;
  std::vector<Nearest> nearest = nearest_by_slot(dual, centers);
  for (int b = 0; b < blocks.count; ++b) {
    const int source = coarse.blocks.slot_of[b];
    const double weight = coarse.blocks.w[source], price = coarse.price[source] / weight;
    const auto [c, first, second] =
        nearest_two(coarse.problem.points.row(b), centers, dual.problem.k, blocks.d);
    const double along = std::clamp((price - first) / (second - first + kUnderflow), 0.0, 1.0);
    const double rest = price - first - along * (second - first);
    for (int slot = b * kLanes; slot < std::min(blocks.n, (b + 1) * kLanes); ++slot) {
      const Nearest& own = nearest[slot];
      dual.price[slot] = blocks.w[slot] * positive(own.first + along * (own.second - own.first) + rest);
      dual.scale[slot] = coarse.scale[source] * (blocks.w[slot] / weight);
    }
  }
  if (!dual.problem.outliers.empty()) cap_prices(dual, leave_out(dual, nearest));
  for (const Column& column : coarse.pool)
    if (column.share > 0) dual.pool.push_back(column);
  add_columns(dual, centers, 0);
}

CenterStart::CenterStart(const Dual& dual, double node_constant, double next_inexactness)
    : triples(dual.triples), pool(dual.pool), constant(node_constant), inexactness(next_inexactness) {
  for (int slot : dual.blocks.slot_of) {
    price.push_back(dual.price[slot]);
    scale.push_back(dual.scale[slot]);
    if (!dual.left_out.empty()) left_out.push_back(static_cast<float>(dual.left_out[slot]));
  }
}

void CenterStart::hand_to(Dual& dual, const Labels& groups, double spread) const {
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const int slot = dual.blocks.slot_of[groups[i]];
    // A merged point no longer pays for its own spread.
    dual.price[slot] = positive(dual.price[slot] + price[i] - (dual.scale[slot] > 0 ? spread : 0));
    dual.scale[slot] += scale[i];
    if (dual.is_out(slot)) dual.price[slot] = 0;
    if (!dual.left_out.empty()) dual.left_out[slot] = left_out[i];
  }
  dual.pool = pool;

  std::vector<bool> taken(dual.blocks.n);
  for (int i : dual.exclusion.points) taken[i] = true;
  for (Triple triple : triples) {
    bool free = true;
    for (int& i : triple.points) {
      i = groups[i];
      free &= !taken[i] && !dual.is_out(dual.blocks.slot_of[i]);
      taken[i] = true;
    }
    if (free) {
      dual.triples.push_back(triple);
    } else {
      dual.waive(triple);
    }
  }
}

}  // namespace mssc
