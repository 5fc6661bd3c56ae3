#include "heuristic/clusters.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/parallel.h"
#include "heuristic/tuning.h"

namespace mssc {
namespace {

// Sums run over differences from a member of the cluster, its origin, so that offsets cost no accuracy.
using Origins = std::vector<const double*>;

MSSC_KERNEL void sum_blocks(Clusters& clusters, Origins& origin) {
  const Blocks& blocks = *clusters.blocks;
  int visits = 0;
  for (int b = 0; b < blocks.count; ++b) {
    const int* label = &clusters.label[b * kLanes];
    unsigned waiting = (1u << std::min(kLanes, blocks.n - b * kLanes)) - 1;
    while (waiting) {
      const int lane = std::countr_zero(waiting);
      const int c = label[lane];
      unsigned members = 0;
#pragma omp simd reduction(| : members)
      for (int i = 0; i < kLanes; ++i) members |= static_cast<unsigned>(label[i] == c) << i;
      members &= waiting;
      waiting ^= members;
      if (!clusters.moved[c]) continue;
      if (!origin[c]) origin[c] = clusters.point(b * kLanes + lane);
      double w[kLanes], squares[kLanes] = {};
      MSSC_LANES(i) w[i] = blocks.w[b * kLanes + i] * (label[i] == c);
      for (int t = 0; t < blocks.d; ++t) {
        const double* x = blocks.block(b) + t * kLanes;
        const double from = origin[c][t];
        double terms[kLanes];
        MSSC_LANES(i) {
          terms[i] = w[i] * (x[i] - from);
          squares[i] += terms[i] * (x[i] - from);
        }
        clusters.center(c)[t] += lane_sum(terms);
      }
      clusters.weight[c] += lane_sum(w);
      clusters.cost[c] += lane_sum(squares);
      clusters.size[c] += std::popcount(members);
      ++visits;
    }
  }
  clusters.effort.work += work::kBlockVisit * (blocks.count + visits * (1 + blocks.d / 3.0));
}

// For each cluster, d sums of differences and then d of their squares, then its weight and its size.
MSSC_KERNEL void sum_some_rows(const Clusters& clusters, const Origins& origin, int begin, int end,
                               double* sums) {
  const Points& points = clusters.problem->points;
  const std::size_t d = points.d;
  for (int row = begin; row < end; ++row) {
    const int c = clusters.label[row];
    if (!clusters.moved[c]) continue;
    const double* x = points.row(row);
    const double* from = origin[c];
    const double w = points.w[row];
    double* sum = sums + 2 * c * (d + 1);
    sum[2 * d] += w;
    sum[2 * d + 1] += 1;
#pragma omp simd
    for (std::size_t t = 0; t < d; ++t) {
      const double difference = x[t] - from[t];
      sum[t] += w * difference;
      sum[d + t] += w * difference * difference;
    }
  }
}

void sum_rows(Clusters& clusters, Origins& origin) {
  const Points& points = clusters.problem->points;
  const std::size_t d = points.d;
  auto missing = std::ranges::count(clusters.moved, 1);
  for (int row = 0; row < points.n && missing > 0; ++row) {
    const int c = clusters.label[row];
    if (origin[c] || !clusters.moved[c]) continue;
    origin[c] = points.row(row);
    --missing;
  }
  const int grain = std::max({points.n / tuning::kMostSums + 1, tuning::kRowsPerSum * clusters.k,
                              static_cast<int>(4 * tuning::kTaskWork / work::visit(points.d))});
  std::vector<double> sums(2 * (d + 1) * clusters.k);
  parallel_sums(points.n, grain, clusters.effort.threads, sums,
                [&](int begin, int end, double* own) { sum_some_rows(clusters, origin, begin, end, own); });
  double members = 0;
  for (int c = 0; c < clusters.k; ++c) {
    if (!origin[c]) continue;
    const double* sum = &sums[2 * c * (d + 1)];
    std::copy_n(sum, d, clusters.center(c));
    clusters.cost[c] = std::accumulate(sum + d, sum + 2 * d, 0.0);
    clusters.weight[c] = sum[2 * d];
    members += clusters.size[c] = static_cast<int>(sum[2 * d + 1]);
  }
  clusters.effort.work += members * work::visit(points.d);
}

MSSC_KERNEL bool move_if_cheaper(Clusters& clusters, int slot, int to) {
  const int from = clusters.label[slot];
  const int d = clusters.d;
  const double w = clusters.point_weight(slot);
  const double* x = clusters.point(slot);
  double* left = clusters.center(from);
  double* joined = clusters.center(to);
  const double rest = clusters.weight[from] - w;
  const double grown = clusters.weight[to] + w;
  const double saved = w * squared_distance(x, left, d) * (clusters.weight[from] / rest);
  const double paid = w * squared_distance(x, joined, d) * (clusters.weight[to] / grown);
  if (!(paid < saved * (1 - tuning::kLeastGain))) return false;
  const double push = w / rest;
  const double pull = w / grown;
  for (int t = 0; t < d; ++t) {
    left[t] -= push * (x[t] - left[t]);
    joined[t] += pull * (x[t] - joined[t]);
  }
  clusters.weight[from] = rest;
  clusters.weight[to] = grown;
  clusters.cost[from] -= saved;
  clusters.cost[to] += paid;
  --clusters.size[from];
  ++clusters.size[to];
  clusters.relabel(slot, to);
  return true;
}

// The cluster that a point could join most cheaply without meeting a cannot-link, or -1.
int cheapest_allowed(const Clusters& clusters, int slot, std::span<const int> others) {
  const double w = clusters.point_weight(slot);
  const auto barred = [&](int c) {
    return std::ranges::any_of(others, [&](int row) { return clusters.label[clusters.slot_of(row)] == c; });
  };
  int cheapest = -1;
  double least = kInfinity;
  for (int c = 0; c < clusters.k; ++c) {
    const double price = w * squared_distance(clusters.point(slot), clusters.center(c), clusters.d) *
                         (clusters.weight[c] / (clusters.weight[c] + w));
    if (price >= least || c == clusters.label[slot] || barred(c)) continue;
    least = price;
    cheapest = c;
  }
  return cheapest;
}

MSSC_KERNEL void fill_costs(const Clusters& clusters, int begin, int end, double* costs) {
  for (int slot = begin; slot < end; ++slot) costs[slot] = clusters.point_cost(slot);
}

}  // namespace

Clusters::Clusters(const Problem& whole, const Blocks* layout, int count, int threads)
    : problem(&whole),
      blocks(layout),
      n(whole.points.n),
      d(whole.points.d),
      k(count),
      label(padded(n)),
      centers(static_cast<std::size_t>(k) * d),
      weight(padded(k)),
      cost(k),
      size(k),
      moved(k, 1),
      effort{threads} {}

double Clusters::total_cost() const { return std::accumulate(cost.begin(), cost.end(), 0.0); }

Labels Clusters::labels() const {
  Labels by_row;
  grow(by_row, n, effort.threads);
  parallel_ranges(n, static_cast<int>(tuning::kTaskWork), effort.threads, [&](int begin, int end) {
    for (int slot = begin; slot < end; ++slot) by_row[row_at(slot)] = label[slot];
  });
  return by_row;
}

std::vector<double> Clusters::point_costs() const {
  std::vector<double> costs;
  grow(costs, n, effort.threads);
  parallel_ranges(n, 1 + static_cast<int>(4 * tuning::kTaskWork / work::visit(d)), effort.threads,
                  [&](int begin, int end) { fill_costs(*this, begin, end, costs.data()); });
  return costs;
}

Points Clusters::means() const { return {k, d, centers, {weight.begin(), weight.begin() + k}}; }

bool Clusters::any_moved() const { return std::find(moved.begin(), moved.end(), 1) != moved.end(); }

void Clusters::relabel(int slot, int to) {
  moved[label[slot]] = 1;
  moved[to] = 1;
  label[slot] = to;
  if (slot == n - 1) std::fill(label.begin() + slot, label.end(), to);  // spare slots repeat the last point
}

bool Clusters::try_move(int slot, int to) {
  const double w = point_weight(slot);
  if (size[label[slot]] == 1 || weight[label[slot]] - w <= 1e-14 * w) return false;
  effort.work += work::kMove + work::kMoveCoordinate * d;
  if (const auto others = problem->conflicts.of(row_at(slot)); !others.empty()) {
    to = cheapest_allowed(*this, slot, others);
    effort.work += k * work::visit(d);
  }
  return to >= 0 && move_if_cheaper(*this, slot, to);
}

void Clusters::recompute_moved() {
  for (int c = 0; c < k; ++c) {
    if (!moved[c]) continue;
    weight[c] = 0;
    cost[c] = 0;
    size[c] = 0;
    std::fill_n(center(c), d, 0.0);
  }
  Origins origin(k);
  if (blocks) {
    sum_blocks(*this, origin);
  } else {
    sum_rows(*this, origin);
  }
  for (int c = 0; c < k; ++c)
    for (int t = 0; origin[c] && t < d; ++t) {
      const double shift = center(c)[t] / weight[c];
      cost[c] -= shift * center(c)[t];
      center(c)[t] = origin[c][t] + shift;
    }
}

}  // namespace mssc
