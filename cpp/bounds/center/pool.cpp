#include "bounds/center/pool.h"

#include <algorithm>
#include <numeric>

#include "bounds/center/mean_shift.h"

namespace mssc {
namespace {

// Gives a start any cluster's kind, and the multipliers of the nearest column.
void borrow_multipliers(const Dual& dual, Random& random, Column& start) {
  const Column& nearest = *std::ranges::min_element(dual.pool, {}, [&](const Column& column) {
    return squared_distance(column.center.data(), start.center.data(), dual.blocks.d);
  });
  start.kind = random.below(static_cast<int>(dual.loads->kinds.size()));
  start.grain = nearest.grain;
  start.multipliers = nearest.multipliers;
  for (std::size_t r = 0; r < start.multipliers.size(); ++r)
    if (dual.loads->kinds[start.kind].ranges[r].most(start.multipliers[r]) == kInfinity)
      start.multipliers[r] = 0;
}

}  // namespace

std::vector<Column> starting_points(const Dual& dual, double climbs, Random& random) {
  const Points& points = dual.problem.points;
  std::vector<Column> starts;
  const int samples = std::min<int>(points.n, 2 * dual.problem.k + 10);
  for (int i = 0; i < samples; ++i) {
    const double* x = points.row(samples == points.n ? i : random.below(points.n));
    starts.push_back({{x, x + points.d}});
    if (dual.loads) borrow_multipliers(dual, random, starts.back());
  }
  // Small shares come in crowds that climb to the same place, so a sample of them will do.
  for (const Column& column : dual.pool)
    if (random.uniform() < climbs * column.share) starts.push_back(column.restarted(column.share));
  return starts;
}

std::vector<Column> scouts(const Dual& dual, int count, Random& random) {
  const Points& points = dual.problem.points;
  std::vector<const Column*> support;
  for (const Column& column : dual.pool)
    if (column.share > 0) support.push_back(&column);
  // Far points have high prices, and a few of them can make a cluster that no other start leads to.
  std::vector<double> prices = dual.prices_by_point();
  std::partial_sum(prices.begin(), prices.end(), prices.begin());
  std::vector<Column> starts;
  for (int s = 0; s < count && !support.empty(); ++s) {
    Column& start =
        starts.emplace_back(support[random.below(static_cast<int>(support.size()))]->restarted(0));
    const auto drawn = std::lower_bound(prices.begin(), prices.end() - 1, random.uniform() * prices.back());
    const double* x = points.row(static_cast<int>(drawn - prices.begin()));
    const double way = s % kPointScouts == 0 ? 1 : kScoutWay * random.uniform();
    for (int t = 0; t < points.d; ++t) start.center[t] += way * (x[t] - start.center[t]);
  }
  return starts;
}

std::vector<Column> find_columns(const Dual& dual, std::vector<Column> starts, double resolution, int threads,
                                 const Control& control) {
  // Near the support, the first step is a candidate too: it tells the ascent how the gain slopes there.
  const int count = static_cast<int>(starts.size());
  starts.resize(2 * count);
  for_each_climb(Field(dual), count, 10, threads, [&](MeanShift& shift, int i) {
    if (control.stopped()) return;
    Column& column = starts[i];
    if (std::exchange(column.share, 0) > 0) {
      if (shift.climb(column, 1, 0.01 * resolution) == 0) return;
      starts[count + i] = column;
    }
    shift.climb(column, kMostShifts, 0.03 * resolution);
  });
  std::erase_if(starts, [](const Column& column) { return !(column.gain > 0); });
  return starts;
}

void renew_pool(Dual& dual, std::vector<Column> candidates, double top, double resolution, int most_idle) {
  std::vector<Column>& pool = dual.pool;
  double least = top;
  for (const Column& column : pool)
    if (column.share > 0) least = std::min(least, column.gain);
  std::erase_if(candidates, [&](const Column& column) { return column.gain < 2 * least - top - resolution; });
  std::ranges::stable_sort(candidates, std::greater(), &Column::gain);
  for (Column& column : pool) column.idle = column.share > 0 ? 0 : column.idle + 1;
  std::erase_if(pool, [&](const Column& column) { return column.idle >= most_idle; });

  // A center at distance r from a local maximum gains at most weight * r^2 less.
  std::vector<std::pair<double, std::size_t>> by_first;
  for (std::size_t j = 0; j < pool.size(); ++j) by_first.emplace_back(pool[j].center[0], j);
  std::ranges::sort(by_first);
  const auto from = [&](double first) {
    return std::ranges::lower_bound(by_first, std::pair{first, std::size_t{0}});
  };
  for (Column& column : candidates) {
    const double radius = std::sqrt(resolution / column.weight), first = column.center[0];
    bool known = false;
    for (auto at = from(first - radius); !known && at != by_first.end() && at->first <= first + radius;
         ++at) {
      const Column& other = pool[at->second];
      known = other.kind == column.kind && other.gain >= column.gain - resolution &&
              squared_distance(other.center.data(), column.center.data(), dual.blocks.d) <= radius * radius;
    }
    if (known) continue;
    by_first.emplace(from(first), first, pool.size());
    pool.push_back(std::move(column));
  }
  if (pool.empty()) pool.push_back({{dual.problem.points.row(0), dual.problem.points.row(1)}});
}

}  // namespace mssc
