#include <algorithm>

#include "heuristic/heuristic.h"

namespace mssc {
namespace {

// The weighted squared distance of each slot to its nearest center once `center` is added, and their sum.
MSSC_CLONES double add_center(const Blocks& blocks, const double* center, const double* before,
                              double* __restrict after) {
  double sums[kLanes] = {};
  for (int b = 0; b < blocks.count; ++b) {
    double distance[kLanes];
    blocks.distances(b, center, distance);
    const int first = b * kLanes;
    MSSC_LANES(i) sums[i] += after[first + i] = lesser(before[first + i], blocks.w[first + i] * distance[i]);
  }
  return lane_sum(sums);
}

int draw(const Aligned<double>& weights, int n, double total, Random& random) {
  double left = random.uniform() * total;
  for (int slot = 0; slot < n; ++slot)
    if ((left -= weights[slot]) < 0) return slot;
  return random.below(n);
}

}  // namespace

Centers seed_centers(const Problem& problem, const Blocks& blocks, Random& random) {
  constexpr int kCandidates = 3;
  Aligned<double> cost(blocks.slots(), kInfinity), best(cost), trial(cost);
  Centers centers;
  double total = kInfinity;
  for (int c = 0; c < problem.k; ++c) {
    const double* chosen = nullptr;
    double least = kInfinity;
    for (int attempt = 0; attempt < (c ? kCandidates : 1); ++attempt) {
      const int slot = c ? draw(cost, blocks.n, total, random) : random.below(blocks.n);
      const double* candidate = problem.points.row(blocks.point_at[slot]);
      const double sum = add_center(blocks, candidate, cost.data(), trial.data());
      if (!chosen || sum < least) least = sum, chosen = candidate, best.swap(trial);
    }
    centers.insert(centers.end(), chosen, chosen + blocks.d);
    cost.swap(best);
    total = least;
  }
  return centers;
}

MSSC_CLONES Labels nearest_centers(const Points& points, const Centers& centers) {
  const int d = points.d, k = static_cast<int>(centers.size() / d);
  Labels labels(points.n);
  for (int i = 0; i < points.n; ++i) {
    double least = kInfinity;
    for (int c = 0; c < k; ++c) {
      const double distance = squared_distance(points.row(i), &centers[c * d], d);
      if (distance < least) least = distance, labels[i] = c;
    }
  }
  return labels;
}

}  // namespace mssc
