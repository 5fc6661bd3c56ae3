#include "heuristic/limited/coarse.h"

#include <algorithm>
#include <numeric>

#include "base/random.h"
#include "heuristic/coarse.h"
#include "heuristic/limited/tuning.h"
#include "heuristic/tuning.h"

namespace mssc::limited {
namespace {

// Points may share a cell only within a stratum: they have one standing, and one type if there are few.
std::vector<std::vector<int>> strata(const Bins& bins, const std::vector<int>& order) {
  std::vector<std::vector<int>> found(2 * std::max<std::size_t>(1, bins.first_of_type.size()));
  for (int i : order) {
    if (bins.standing(i) == Standing::kOut) continue;
    found[2 * (bins.type_of.empty() ? 0 : bins.type_of[i]) + (bins.standing(i) == Standing::kOpen)].push_back(
        i);
  }
  std::erase_if(found, [](const std::vector<int>& stratum) { return stratum.empty(); });
  return found;
}

class Copy {
 public:
  explicit Copy(const Problem& whole) : whole_(whole) {
    problem.points.d = whole.points.d;
    problem.k = whole.k;
    problem.limits = {whole.limits.count, {}, whole.limits.ranges};
    problem.outliers = {whole.outliers.count, whole.outliers.price};
  }

  // One point at `place` for all of the cell.
  void add(std::span<const int> cell, const double* place) {
    const auto sum = [&](const auto& value) {
      return std::transform_reduce(cell.begin(), cell.end(), 0.0, std::plus(), value);
    };
    append(problem.points, place, sum([&](int i) { return whole_.points.w[i]; }));
    for (int r = 0; r < whole_.limits.count; ++r)
      problem.limits.loads.push_back(sum([&](int i) { return whole_.limits.load(i)[r]; }));
    if (whole_.outliers.empty()) return;
    problem.outliers.standing.push_back(whole_.outliers.standing[cell[0]]);
    problem.outliers.rows.push_back(sum([&](int i) { return whole_.outliers.rows[i]; }));
    problem.outliers.fee.push_back(sum([&](int i) { return whole_.outliers.fee[i]; }));
  }

  // For few dimensions: the centroid of each block of a k-d tree, but the points themselves of the loosest.
  void add_blocks(const std::vector<int>& stratum, const Control& control, int threads) {
    Points some{0, whole_.points.d, {}, {}};
    for (int i : stratum) append(some, whole_.points.row(i), whole_.points.w[i]);
    if (some.n == whole_.points.n) some.order = whole_.points.order;
    const Blocks blocks(some, threads, control);
    const Points centroids = blocks.coarsen();
    const std::vector<bool> loose = loose_blocks(blocks, centroids);
    for (int b = 0; b < blocks.count; ++b) {
      std::vector<int> cell;
      for (int slot = b * kLanes; slot < std::min(some.n, (b + 1) * kLanes); ++slot)
        cell.push_back(stratum[blocks.point_at[slot]]);
      if (!loose[b]) add(cell, centroids.row(b));
      for (std::size_t j = 0; loose[b] && j < cell.size(); ++j)
        add({&cell[j], 1}, whole_.points.row(cell[j]));
    }
  }

  // For many: runs of points whose scores add up to about `score`, each at one of them, drawn by weight.
  void add_runs(std::span<const int> stratum, const std::vector<double>& scores, double score,
                Random& random) {
    for (std::size_t begin = 0, end = 0; begin < stratum.size(); begin = end) {
      double sum = 0, weight = 0;
      int drawn = stratum[begin];
      for (; end < stratum.size() && (end == begin || sum + scores[stratum[end]] / 2 < score); ++end) {
        sum += scores[stratum[end]];
        weight += whole_.points.w[stratum[end]];
        if (random.uniform() * weight < whole_.points.w[stratum[end]]) drawn = stratum[end];
      }
      add(stratum.subspan(begin, end - begin), whole_.points.row(drawn));
    }
  }

  Problem problem;

 private:
  const Problem& whole_;
};

}  // namespace

Problem coarsen(const Bins& bins, double room, const Control& control, int threads) {
  const Points& points = bins.problem.points;
  const bool planar = points.d <= mssc::tuning::kPlanarDimensions && points.n <= room;
  const double least = std::max<double>(tuning::kLeastCopy, tuning::kCopyPerCluster * bins.k) *
                       (planar ? 1 : tuning::kSampleSurplus);
  const double size = std::min(room, std::max(least, 1.0 * points.n / kLanes));
  if (size < least || size * mssc::tuning::kLeastShrink > points.n) return {};
  Copy copy(bins.problem);
  std::vector<int> order(points.n);
  std::iota(order.begin(), order.end(), 0);
  if (planar && least * kLanes <= points.n && !control.stopped()) {
    for (const std::vector<int>& stratum : strata(bins, order)) copy.add_blocks(stratum, control, threads);
    return std::move(copy.problem);
  }
  Random random(0);
  Effort effort{threads};
  std::vector<double> scores(points.n, 1);
  if (const Scored scored = score_rows(points, bins.k, random, control, effort); !scored.rows.empty()) {
    order = scored.rows;
    for (int j = 0; j < points.n; ++j) scores[order[j]] = scored.scores[j];
  }
  const double score = std::accumulate(scores.begin(), scores.end(), 0.0) / size;
  for (const std::vector<int>& stratum : strata(bins, order)) copy.add_runs(stratum, scores, score, random);
  return std::move(copy.problem);
}

}  // namespace mssc::limited
