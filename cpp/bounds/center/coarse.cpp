#include "bounds/center/coarse.h"

#include <algorithm>

namespace mssc {
namespace {

constexpr double kFaint = 1e-9;  // of its weight, for a block that is all left out

bool is_kept(const Dual& dual, int slot) {
  return dual.left_out.empty() || !(dual.is_out(slot) || dual.left_out[slot] > 0);
}

}  // namespace

Reduction coarse_copy(const Dual& dual, double rate) {
  const Blocks& blocks = dual.blocks;
  const Problem& problem = dual.problem;
  Labels block_of(blocks.n);
  Constraints constraints;
  constraints.limits = problem.limits;
  if (rate > 0 && rate < kInfinity) {
    constraints.price = rate;
    constraints.extent.assign(blocks.count, kFaint);
  }
  for (int slot = 0; slot < blocks.n; ++slot) {
    const int i = blocks.point_at[slot];
    block_of[i] = is_kept(dual, slot) ? slot / kLanes : blocks.count;
    if (constraints.price > 0 && is_kept(dual, slot))
      constraints.extent[slot / kLanes] += problem.outliers.rows[i];
  }
  constraints.limits.loads = problem.limits.sums(block_of, blocks.count);
  const Moments kept(problem.points.x, problem.points.w, block_of, blocks.count);
  Points points = blocks.coarsen();
  for (int b = 0; b < blocks.count; ++b) {
    points.w[b] = kept.size[b] ? kept.weight[b] : kFaint * points.w[b];
    if (kept.size[b])
      std::copy_n(&kept.centers[static_cast<std::size_t>(b) * blocks.d], blocks.d, points.row(b));
  }
  return {points, problem.k, constraints};
}

Clustering coarse_incumbent(const Dual& dual, const Points& coarse, const Labels& labels) {
  const Problem& problem = dual.problem;
  Clustering clustering = evaluate(problem.points, labels, problem.k);
  clustering.labels.assign(coarse.n, problem.k);
  double scatter = 0;
  for (int slot = 0; slot < dual.blocks.n; ++slot) {
    const int i = dual.blocks.point_at[slot], b = slot / kLanes;
    if (!is_kept(dual, slot)) continue;
    clustering.labels[b] = labels[i];
    scatter += problem.points.w[i] * squared_distance(problem.points.row(i), coarse.row(b), coarse.d);
  }
  clustering.cost = std::max(clustering.cost - scatter, 0.1 * clustering.cost);
  return clustering;
}

}  // namespace mssc
