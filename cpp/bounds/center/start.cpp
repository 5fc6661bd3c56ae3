#include "bounds/center/start.h"

#include <algorithm>
#include <numeric>

namespace mssc {
namespace {

struct Nearest {
  int cluster = 0;
  double first = kInfinity,
         second = kInfinity;  // squared distances, with the charges for each unit of weight
  double charge = 0;          // of the nearest cluster, for the point's loads
};

MSSC_INLINE Nearest nearest_two(const Problem& problem, int i, const Seats& seats) {
  const int d = problem.points.d, count = problem.limits.count;
  const auto charge = [&](int c) {
    const double* loads = problem.limits.load(i);
    return std::inner_product(loads, loads + count, seats.multipliers.data() + c * count, 0.0);
  };
  Nearest found;
  for (int c = 0; c < problem.k; ++c) {
    double distance = squared_distance(problem.points.row(i), &seats.centers[c * d], d);
    if (count) distance += median(-1e200, charge(c) / problem.points.w[i], 1e200);
    found.second = lesser(found.second, greater(found.first, distance));
    found.cluster = distance < found.first ? c : found.cluster;
    found.first = lesser(found.first, distance);
  }
  found.charge = charge(found.cluster);
  return found;
}

std::vector<Nearest> nearest_by_slot(const Dual& dual, const Seats& seats) {
  std::vector<Nearest> found;
  grow(found, dual.blocks.n, dual.threads);
  parallel_ranges(dual.blocks.n, kSlotsAtOnce, dual.threads, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) found[dual.blocks.slot_of[i]] = nearest_two(dual.problem, i, seats);
  });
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

// Prices above the cap add nothing. A counted rate need not exceed what the kept points ask for. Returns it.
double cap_prices(Dual& dual, double rate) {
  const Outliers& outliers = dual.problem.outliers;
  const Blocks& blocks = dual.blocks;
  double asked = dual.allowed(-kInfinity);
  for (int i = 0; i < blocks.n; ++i)
    if (const int slot = blocks.slot_of[i]; !dual.is_out(slot) && dual.left_out[slot] == 0)
      asked = std::max(asked, (dual.price[slot] + outliers.fee[i]) / outliers.rows[i]);
  if (!outliers.priced()) rate = std::min(rate, asked);
  for (int i = 0; i < blocks.n; ++i) {
    const int slot = blocks.slot_of[i];
    const double cap = dual.allowed(rate * outliers.rows[i] - outliers.fee[i]);
    if (dual.is_out(slot)) dual.price[slot] = 0;
    if (outliers.standing[i] != Standing::kOpen) continue;
    if (dual.left_out[slot] > 0 || dual.price[slot] > cap) dual.price[slot] = cap;
  }
  return rate;
}

void add_columns(Dual& dual, const Seats& seats, double share) {
  const std::size_t first = dual.pool.size();
  for (auto center = seats.centers.begin(); center != seats.centers.end(); center += dual.blocks.d)
    dual.pool.push_back({.center = {center, center + dual.blocks.d}, .share = share});
  for (int kind = 0; dual.loads && kind < std::ssize(dual.loads->kinds); ++kind)
    for (int c : dual.loads->kinds[kind].clusters) {
      Column& column = dual.pool[first + c];
      column.kind = kind;
      for (int r = 0, count = dual.loads->count; r < count; ++r)
        column.multipliers.push_back(seats.multipliers[c * count + r] / dual.loads->factors[r]);
    }
}

// From the units of another dual's loads.
void convert_multipliers(Dual& dual, const std::vector<double>& factors) {
  for (Column& column : dual.pool)
    for (std::size_t r = 0; r < factors.size(); ++r)
      column.multipliers[r] *= factors[r] / dual.loads->factors[r];
}

// What each cluster must gain from its points beyond `gain`, to make up for what its limits gain less than
// those of others of its kind.
std::vector<double> handicaps(const Dual& dual) {
  std::vector<double> most(dual.problem.k);
  if (!dual.loads) return most;
  for (const Kind& kind : dual.loads->kinds) {
    double top = -kInfinity;
    for (int c : kind.clusters) top = std::max(top, most[c] = kind.most(dual.pool[c].multipliers.data()));
    for (int c : kind.clusters) most[c] = top - most[c];
  }
  return most;
}

}  // namespace

double start_at_centers(Dual& dual, const Seats& seats, double upper) {
  const Blocks& blocks = dual.blocks;
  const int k = dual.problem.k;
  add_columns(dual, seats, 1);
  std::vector<Nearest> nearest = nearest_by_slot(dual, seats);
  const bool leaves_out = !dual.problem.outliers.empty();
  double rate = leaves_out ? leave_out(dual, nearest) : kInfinity;
  const double all_weight = std::accumulate(blocks.w.begin(), blocks.w.end(), 0.0);
  std::vector<double> loss(k, kUnderflow), cost(k), weight(k), size(k);
  for (int slot = 0; slot < blocks.n; ++slot) {
    auto& [c, first, second, charge] = nearest[slot];
    if (second == kInfinity) second = first + 4 * upper / all_weight;  // there is one cluster
    if (leaves_out && (dual.is_out(slot) || dual.left_out[slot] > 0)) continue;
    loss[c] += blocks.w[slot] * (second - first);
    cost[c] += blocks.w[slot] * first - charge;
    weight[c] += blocks.w[slot];
    ++size[c];
  }
  // The right gain is less than any center's loss and more than a new one could save.
  std::vector<double> sorted = loss, gains = handicaps(dual);
  std::sort(sorted.begin(), sorted.end());
  const double gain = std::clamp(std::min(0.7 * sorted[0], 0.4 * sorted[k / 2]), 0.05 * upper / k,
                                 2 * std::max(*std::max_element(cost.begin(), cost.end()), upper / k));
  for (int c = 0; c < k; ++c) gains[c] = gain + std::min(gains[c], loss[c]);
  for (int slot = 0; slot < blocks.n; ++slot) {
    const auto [c, first, second, charge] = nearest[slot];
    const double along = std::min(1.0, gains[c] / loss[c]);
    dual.price[slot] =
        std::min(blocks.w[slot] * (first + along * (second - first)), upper + gains[c] + charge);
  }
  if (leaves_out) rate = cap_prices(dual, rate);
  for (int slot = 0; slot < blocks.n; ++slot) {
    const int c = nearest[slot].cluster;
    double part = blocks.w[slot] / std::max(weight[c], blocks.w[slot]);
    if (dual.loads) part = (part + 1 / std::max(size[c], 1.0)) / 2;  // a light point loads a cluster no less
    const double own = positive(dual.price[slot] - nearest[slot].charge);
    dual.scale[slot] = (own + (median(0.0, cost[c], upper) + gains[c]) * part) / 4 + 1e-12 * gain;
  }
  return rate;
}

void start_at_coarse(Dual& dual, const Dual& coarse, const Seats& seats) {
  const Blocks& blocks = dual.blocks;
  const bool plain = dual.problem.within(kCannotLinks);
  std::vector<Nearest> nearest = nearest_by_slot(dual, seats);
  parallel_ranges(blocks.count, kSlotsAtOnce / kLanes, dual.threads, [&](int begin, int end) {
    for (int b = begin; b < end; ++b) {
      const int source = coarse.blocks.slot_of[b];
      const double weight = coarse.blocks.w[source], price = coarse.price[source] / weight;
      const auto [c, first, second, charge] = nearest_two(coarse.problem, b, seats);
      const double along = std::clamp((price - first) / (second - first + kUnderflow), 0.0, 1.0);
      const double rest = price - first - along * (second - first);
      for (int slot = b * kLanes; slot < std::min(blocks.n, (b + 1) * kLanes); ++slot) {
        const Nearest& own = nearest[slot];
        dual.price[slot] = blocks.w[slot] * dual.allowed(own.first + along * (own.second - own.first) + rest);
        if (plain) dual.scale[slot] = coarse.scale[source] * (blocks.w[slot] / weight);
      }
    }
  });
  if (!dual.problem.outliers.empty()) cap_prices(dual, leave_out(dual, nearest));
  dual.pool.clear();
  for (const Column& column : coarse.pool)
    if (column.share > 0) dual.pool.push_back(column);
  if (dual.loads) {
    for (Column& column : dual.pool) column.grain = 0;
    convert_multipliers(dual, coarse.loads->factors);
  }
  add_columns(dual, seats, 0);
}

CenterStart::CenterStart(const Dual& dual, double node_constant, double next_inexactness)
    : triples(dual.triples), pool(dual.pool), constant(node_constant), inexactness(next_inexactness) {
  if (dual.loads) factors = dual.loads->factors;
  regions = dual.regions;
  root = BoxPlan(dual.blocks).root;
  for (int slot : dual.blocks.slot_of) {
    price.push_back(dual.price[slot]);
    scale.push_back(dual.scale[slot]);
    if (!dual.left_out.empty()) left_out.push_back(static_cast<float>(dual.left_out[slot]));
  }
}

void CenterStart::hand_to(Dual& dual, const Labels& groups, double spread) const {
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const int slot = dual.blocks.slot_of[groups[i]];
    if (dual.scale[slot] > 0) dual.unsettled.push_back(slot);
    // A merged point no longer pays for its own spread.
    dual.price[slot] = dual.allowed(dual.price[slot] + price[i] - (dual.scale[slot] > 0 ? spread : 0));
    dual.scale[slot] += scale[i];
    if (dual.is_out(slot)) dual.price[slot] = 0;
    if (!dual.left_out.empty()) dual.left_out[slot] = left_out[i];
  }
  if (dual.blocks.n < std::ssize(groups) - 1) dual.unsettled.clear();  // a coarse copy
  for (int i : dual.exclusion.points) dual.unsettled.push_back(dual.blocks.slot_of[i]);
  dual.pool = pool;
  dual.regions = regions;
  convert_multipliers(dual, factors);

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
