#include "heuristic/limited/placing.h"

#include <algorithm>
#include <numeric>

#include "heuristic/coarse.h"
#include "heuristic/limited/tuning.h"
#include "heuristic/nearest.h"
#include "heuristic/sampling.h"
#include "heuristic/seeding.h"

namespace mssc::limited {
namespace {

// Without any conditions, and without the points that these centers would leave out.
Problem plain_problem(const Heuristic& heuristic, const Centers& centers, Effort& effort) {
  const Problem& problem = heuristic.problem();
  const auto& [points, k, conflicts, limits, outliers] = problem;
  if (outliers.empty()) return {points, k, {}};
  std::vector<double> costs(points.n);
  for_each_nearest(points, centers, Control(), effort,
                   [&](int i, const NearestTwo& found) { costs[i] = problem.points.w[i] * found.distance; });
  const double rate = outliers.rate(costs);
  Points kept{0, points.d, {}, {}};
  for (int i = 0; i < points.n; ++i) {
    const bool dear = (costs[i] + outliers.fee[i]) / outliers.rows[i] >= rate;
    if (outliers.standing[i] == Standing::kOut || (outliers.standing[i] == Standing::kOpen && dear)) continue;
    append(kept, points.row(i), points.w[i]);
  }
  return {std::move(kept), k, {}};
}

enum class Plan { kSeed, kSolve, kSwap };

// What the plain heuristic makes of the points that these centers would keep.
Centers plain_centers(const Heuristic& heuristic, const Centers& centers, Plan plan, Random& random,
                      Effort& effort) {
  if (heuristic.control().stopped()) return centers;
  if (heuristic.coarse()) return plain_centers(*heuristic.coarse(), centers, plan, random, effort);
  const Problem problem = plain_problem(heuristic, centers, effort);
  if (problem.points.n <= problem.k) return centers;
  const Heuristic plain(problem, heuristic.control(), effort.threads);
  effort.work += work::kSorted * problem.points.n;
  if (plan == Plan::kSeed) return plain.seeds(random, effort);
  const Clustering first = plan == Plan::kSolve
                               ? plain.start(random, {}, effort)
                               : plain.from_labels(nearest_centers(problem.points, centers), effort);
  return plain
      .improve(first, std::min(tuning::kPlainSwaps * problem.k, tuning::kMostPlainSwaps), random, effort)
      .centers;
}

template <class Key>
std::vector<int> order_by(int count, const Key& key) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, key);
  return order;
}

// The first column whose ranges differ between clusters, or -1.
int uneven_column(const Problem& problem) {
  for (int r = 0; r < problem.limits.count; ++r)
    for (int c = 1; c < problem.k; ++c)
      if (problem.limits.of(c)[r] != problem.limits.of(0)[r]) return r;
  return -1;
}

}  // namespace

Centers drawn_centers(const Problem& problem, Random& random) {
  const Points& points = problem.points;
  Centers centers;
  for (Drawn drawn : draw_by_score(points.w, problem.k, random))
    if (std::ssize(centers) < 1LL * problem.k * points.d)
      centers.insert(centers.end(), points.row(drawn.index), points.row(drawn.index + 1));
  fill_with_rows(points, problem.k, random, centers);
  return centers;
}

Centers seeds(const Heuristic& heuristic, Random& random, Effort& effort) {
  if (heuristic.coarse()) return seeds(*heuristic.coarse(), random, effort);
  const Problem& problem = heuristic.problem();
  Centers centers = drawn_centers(problem, random);
  const int depth = problem.limits.empty() ? 2 : random.below(3);
  if (depth > 0)
    centers = plain_centers(heuristic, centers, depth == 1 ? Plan::kSeed : Plan::kSolve, random, effort);
  return match_ranges(problem, centers, effort);
}

Centers swap_freely(const Heuristic& heuristic, const Centers& centers, Random& random, Effort& effort) {
  return match_ranges(heuristic.problem(), plain_centers(heuristic, centers, Plan::kSwap, random, effort),
                      effort);
}

std::vector<int> match_ranges(const Problem& problem, const Labels& labels) {
  const Limits& limits = problem.limits;
  std::vector<int> numbers(problem.k);
  std::iota(numbers.begin(), numbers.end(), 0);
  const int r = uneven_column(problem);
  if (r < 0) return numbers;
  const std::vector<double> sums = limits.sums(labels, problem.k);
  const auto clusters = order_by(problem.k, [&](int c) { return sums[c * limits.count + r]; });
  const auto ranges =
      order_by(problem.k, [&](int c) { return std::pair(limits.of(c)[r].high, limits.of(c)[r].low); });
  for (int j = 0; j < problem.k; ++j) numbers[clusters[j]] = ranges[j];
  return numbers;
}

Centers match_ranges(const Problem& problem, const Centers& centers, Effort& effort) {
  if (uneven_column(problem) < 0) return centers;
  const std::size_t d = problem.points.d;
  const std::vector<int> numbers = match_ranges(problem, nearest_centers(problem.points, centers));
  effort.work += problem.points.n * work_to_place(problem.points.d, problem.k);
  Centers matched(centers.size());
  for (int c = 0; c < problem.k; ++c) std::copy_n(&centers[c * d], d, &matched[numbers[c] * d]);
  return matched;
}

Prices inherit_prices(const Bins& bins, const Member& parent, const Centers& centers, Effort& effort) {
  Prices prices = parent.prices;
  const Points placed{bins.k, parent.means.d, centers, parent.means.w};
  for_each_nearest(placed, parent.means.x, Control(), effort, [&](int c, const NearestTwo& found) {
    std::copy_n(parent.prices.data() + found.first * bins.columns, bins.columns,
                prices.data() + c * bins.columns);
  });
  return prices;
}

}  // namespace mssc::limited
