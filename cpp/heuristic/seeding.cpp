#include "heuristic/seeding.h"

#include <algorithm>

#include "heuristic/nearest.h"
#include "heuristic/sampling.h"
#include "heuristic/tuning.h"

namespace mssc {
namespace {

// The weighted squared distance of each slot to its nearest center once `center` is added, and their sum.
MSSC_KERNEL double add_center(const Blocks& blocks, const double* center, const double* before,
                              double* __restrict after) {
  double sums[kLanes] = {};
  for (int b = 0; b < blocks.count; ++b) {
    double distance[kLanes];
    blocks.distances(b, center, distance);
    const int first = b * kLanes;
    MSSC_LANES(i) {
      after[first + i] = lesser(before[first + i], blocks.w[first + i] * distance[i]);
      sums[i] += after[first + i];
    }
  }
  return lane_sum(sums);
}

int draw(const Aligned<double>& weights, int n, double total, Random& random) {
  double left = random.uniform() * total;
  for (int slot = 0; slot < n; ++slot)
    if ((left -= weights[slot]) < 0) return slot;
  return random.below(n);
}

void append_row(const Points& points, int row, Centers& centers) {
  centers.insert(centers.end(), points.row(row), points.row(row) + points.d);
}

}  // namespace

Centers seed_one_by_one(const Problem& problem, const Blocks& blocks, Random& random, const Control& control,
                        Effort& effort) {
  Aligned<double> cost(blocks.slots(), kInfinity), best(cost), trial(cost);
  Centers centers;
  double total = kInfinity;
  for (int c = 0; c < problem.k && !control.stopped(); ++c) {
    int chosen = -1;
    double least = kInfinity;
    for (int attempt = 0; attempt < (c ? tuning::kSeedCandidates : 1); ++attempt) {
      const int row = blocks.point_at[c ? draw(cost, blocks.n, total, random) : random.below(blocks.n)];
      const double sum = add_center(blocks, problem.points.row(row), cost.data(), trial.data());
      effort.work += blocks.count * (work::kBlockVisit + work::kBlockCoordinate * blocks.d);
      if (chosen >= 0 && !(sum < least)) continue;
      least = sum;
      chosen = row;
      best.swap(trial);
    }
    append_row(problem.points, chosen, centers);
    cost.swap(best);
    total = least;
  }
  fill_with_rows(problem.points, problem.k, random, centers);
  return centers;
}

Cells seed_in_rounds(const Points& points, int count, int rounds, Random& random, const Control& control,
                     Effort& effort) {
  Cells cells;
  grow(cells.labels, points.n, effort.threads);
  grow(cells.costs, points.n, effort.threads, kInfinity);
  for (int round = 0; round < rounds; ++round) {
    const int known = static_cast<int>(cells.seeds.size() / points.d);
    if (known >= count) break;
    const int wanted = (count - known + rounds - round - 1) / (rounds - round);
    Centers added;
    for (Drawn drawn : draw_by_score(round ? cells.costs : points.w, wanted, random, effort.threads))
      append_row(points, drawn.index, added);
    effort.work += work::kDraw * points.n;
    if (added.empty()) continue;
    cells.seeds.insert(cells.seeds.end(), added.begin(), added.end());
    const auto keep_nearer = [&](int row, const NearestTwo& found) {
      const double cost = points.w[row] * found.distance;
      cells.labels[row] = cost < cells.costs[row] ? known + found.first : cells.labels[row];
      cells.costs[row] = lesser(cost, cells.costs[row]);
    };
    if (!for_each_nearest(points, added, control, effort, keep_nearer)) break;
  }
  return cells;
}

void fill_with_rows(const Points& points, int k, Random& random, Centers& centers) {
  const std::int64_t missing = k - static_cast<std::int64_t>(centers.size() / points.d);
  for (std::int64_t j = 0; j < missing; ++j) {
    const int row =
        static_cast<int>(j * points.n / missing) + random.below(static_cast<int>(points.n / missing));
    append_row(points, row, centers);
  }
}

}  // namespace mssc
