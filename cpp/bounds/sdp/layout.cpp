#include "bounds/sdp/layout.h"

#include <algorithm>
#include <set>

namespace mssc {

bool BlockChoice::suits(const Problem& problem) const {
  const std::set<int> blocks(block_of.begin(), block_of.end());
  int last = -1;
  for (int i : ignored)
    if (i <= std::exchange(last, i) || i >= problem.points.n) return false;
  return std::ssize(block_of) == problem.k && *blocks.begin() == 0 &&
         *blocks.rbegin() == std::ssize(blocks) - 1;
}

BlockLayout::BlockLayout(const Problem& problem, BlockChoice chosen)
    : choice(std::move(chosen)),
      clusters(std::ranges::max(choice.block_of) + 1),
      whole(size() == 1 && problem.outliers.empty()),
      limits(problem.limits) {
  const int count = limits.count;
  std::vector<Range> loose(count, {0, 0});  // what the ignored points can add to a cluster
  for (std::size_t i : choice.ignored)
    for (int r = 0; r < count; ++r) {
      const double load = std::exchange(limits.loads[i * count + r], 0);
      (load < 0 ? loose[r].low : loose[r].high) += load;
    }
  limits.ranges.assign(size() * count, {kInfinity, -kInfinity});
  for (int c = 0; c < problem.k; ++c) {
    ++clusters[choice.block_of[c]];
    for (int r = 0; r < count; ++r) {
      Range& range = limits.ranges[choice.block_of[c] * count + r];
      range.low = std::min(range.low, problem.limits.of(c)[r].low - loose[r].high);
      range.high = std::max(range.high, problem.limits.of(c)[r].high - loose[r].low);
    }
  }
}

}  // namespace mssc
