#include "heuristic/coarse.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "heuristic/sampling.h"
#include "heuristic/seeding.h"
#include "heuristic/tuning.h"

namespace mssc {
namespace {

double ranked(std::vector<double> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace

std::vector<int> rows_by_cell(const Labels& labels, int cells, int threads) {
  std::vector<int> next(cells + 1), rows;
  grow(rows, labels.size(), threads);
  for (int label : labels) ++next[label + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (std::size_t row = 0; row < labels.size(); ++row) rows[next[labels[row]]++] = static_cast<int>(row);
  return rows;
}

void append(Points& points, const double* x, double w) {
  points.x.insert(points.x.end(), x, x + points.d);
  points.w.push_back(w);
  ++points.n;
}

std::vector<bool> loose_blocks(const Blocks& blocks, const Points& centroids) {
  std::vector<double> scatter(blocks.count);
  for (int b = 0; b < blocks.count; ++b) {
    double costs[kLanes];
    blocks.distances(b, centroids.row(b), costs);
    MSSC_LANES(i) costs[i] *= blocks.w[b * kLanes + i];
    scatter[b] = lane_sum(costs);
  }
  const double most =
      std::max(tuning::kLooseBlock * ranked(scatter, 0.5), ranked(scatter, 1 - tuning::kMostLooseBlocks));
  std::vector<bool> loose;
  for (double value : scatter) loose.push_back(value > most);
  return loose;
}

Points coarsen_by_blocks(const Points& points, const Blocks& blocks) {
  const Points centroids = blocks.coarsen();
  const std::vector<bool> loose = loose_blocks(blocks, centroids);
  Points coarse{0, points.d, {}, {}};
  for (int b = 0; b < blocks.count; ++b) {
    if (!loose[b]) {
      append(coarse, centroids.row(b), centroids.w[b]);
      continue;
    }
    for (int slot = b * kLanes; slot < std::min(points.n, (b + 1) * kLanes); ++slot)
      append(coarse, points.row(blocks.point_at[slot]), blocks.w[slot]);
  }
  return coarse;
}

Scored score_rows(const Points& points, int k, Random& random, const Control& control, Effort& effort) {
  if (control.stopped()) return {};
  const Cells cells =
      seed_in_rounds(points, k + tuning::kSpareCells, tuning::kCellRounds, random, control, effort);
  if (control.stopped()) return {};
  const int count = static_cast<int>(cells.seeds.size() / points.d);
  const int grain = static_cast<int>(tuning::kTaskWork);
  std::vector<double> cell_weight(count);
  parallel_sums(points.n, grain, effort.threads, cell_weight, [&](int begin, int end, double* own) {
    for (int row = begin; row < end; ++row) own[cells.labels[row]] += points.w[row];
  });
  const double total_weight = std::accumulate(cell_weight.begin(), cell_weight.end(), 0.0);
  const double total_cost = parallel_sum(points.n, grain, effort.threads, [&](int begin, int end) {
    return std::accumulate(cells.costs.begin() + begin, cells.costs.begin() + end, kUnderflow);
  });

  std::vector<int> rows = rows_by_cell(cells.labels, count, effort.threads);
  std::vector<double> scores;
  grow(scores, points.n, effort.threads);
  parallel_ranges(points.n, grain, effort.threads, [&](int begin, int end) {
    for (int j = begin; j < end; ++j) {
      const int row = rows[j];
      const double of_cell = points.w[row] / cell_weight[cells.labels[row]];
      scores[j] = cells.costs[row] / total_cost + points.w[row] / total_weight + of_cell / count;
    }
  });
  return {std::move(rows), std::move(scores)};
}

Points coarsen_by_sampling(const Points& points, int k, int size, const Control& control, Effort& effort) {
  Random random(0);
  // In this order, evenly spaced draws give each cell its share.
  const auto [rows, scores] = score_rows(points, k, random, control, effort);
  if (rows.empty()) return {};
  const std::vector<Drawn> sample = draw_by_score(scores, size, random, effort.threads);
  Points coarse{0, points.d, {}, {}};
  coarse.x.reserve(sample.size() * points.d);
  for (auto [index, chance] : sample) append(coarse, points.row(rows[index]), points.w[rows[index]] / chance);
  effort.work += 3 * work::kDraw * points.n;
  return coarse;
}

}  // namespace mssc
