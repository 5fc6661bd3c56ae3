#include "center/pool.h"

#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "center/mean_shift.h"

namespace mssc {
namespace {

constexpr int kMostSteps = 12;  // of mean shift
constexpr int kMostIdle = 12;   // rounds

}  // namespace

std::vector<Column> find_columns(const Dual& dual, std::vector<Column> starts, double resolution,
                                 Random& random, int threads, const Control& control) {
  const Points& points = dual.problem.points;
  const int samples = std::min<int>(points.n, 2 * dual.problem.k + 10);
  for (int i = 0; i < samples; ++i) {
    const double* x = points.row(samples == points.n ? i : random.below(points.n));
    starts.push_back({{x, x + points.d}});
  }
  for (const Column& column : dual.pool)
    if (column.share > 0) starts.push_back({.center = column.center, .share = column.share});

  // Near the support, the first step is a candidate too: it tells the ascent how the gain slopes there.
  const int count = static_cast<int>(starts.size());
  const Aligned<double> reach = dual.reach(dual.price);
  starts.resize(2 * count);
  parallel_ranges(count, points.n > 20000 ? 1 : 8,
                  threads_for(1.0 * count * points.n * points.d * 10, threads), [&](int begin, int end) {
                    MeanShift shift(dual, reach);
                    for (int i = begin; i < end && !control.stopped(); ++i) {
                      Column& column = starts[i];
                      if (std::exchange(column.share, 0) > 0) {
                        if (shift.climb(column, 1, 0.01 * resolution) == 0) continue;
                        starts[count + i] = column;
                      }
                      shift.climb(column, kMostSteps, 0.01 * resolution);
                    }
                  });
  std::erase_if(starts, [](const Column& column) { return !(column.gain > 0); });
  std::stable_sort(starts.begin(), starts.end(),
                   [](const Column& a, const Column& b) { return a.gain > b.gain; });
  return starts;
}

void adapt_pool(Dual& dual) {
  const Aligned<double> reach = dual.reach(dual.price);
  MeanShift shift(dual, reach);
  for (Column& column : dual.pool) shift.climb(column, 0, 0);
}

void renew_pool(Dual& dual, std::vector<Column> candidates, double least_gain, double resolution) {
  std::vector<Column>& pool = dual.pool;
  for (Column& column : pool) column.idle = column.share > 0 ? 0 : column.idle + 1;
  std::erase_if(pool, [](const Column& column) { return column.idle >= kMostIdle; });

  // A center at distance r from a local maximum gains at most weight * r^2 less.
  std::multimap<double, std::size_t> by_first;
  for (std::size_t j = 0; j < pool.size(); ++j) by_first.emplace(pool[j].center[0], j);
  for (Column& column : candidates) {
    if (column.gain < least_gain) break;
    const double radius = std::sqrt(resolution / column.weight), first = column.center[0];
    const bool known = std::any_of(
        by_first.lower_bound(first - radius), by_first.upper_bound(first + radius), [&](auto entry) {
          const Column& other = pool[entry.second];
          return other.gain >= column.gain - resolution &&
                 squared_distance(other.center.data(), column.center.data(), dual.blocks.d) <=
                     radius * radius;
        });
    if (known) continue;
    by_first.emplace(first, pool.size());
    pool.push_back(std::move(column));
  }
  if (pool.empty()) pool.push_back({{dual.problem.points.row(0), dual.problem.points.row(1)}});
}

}  // namespace mssc
