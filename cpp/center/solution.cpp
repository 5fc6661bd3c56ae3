#include "center/solution.h"

#include <algorithm>
#include <queue>

#include "center/mean_shift.h"

namespace mssc {
namespace {

constexpr std::size_t kCandidates = 24;  // points from each column, whose pairs are scored

}  // namespace

CenterSolution::CenterSolution(const Dual& dual) : dual_(dual) {
  const Aligned<double> reach = dual.reach(dual.price);
  MeanShift shift(dual, reach);
  for (const Column& column : dual.pool) {
    if (!(column.share > 0)) continue;
    support_.push_back(&column);
    members_.push_back(shift.members(column.center.data()));
  }
}

// A lazy greedy choice, by the gain that a center adds to those already taken. Random priorities that
// favour large shares treat a share spread over near-equal centers like a single one.
Centers CenterSolution::round(Random& random) const {
  const Points& points = dual_.problem.points;
  std::vector<double> priority, collected(points.n);
  std::priority_queue<std::pair<double, std::size_t>> queue;
  for (std::size_t j = 0; j < support_.size(); ++j) {
    priority.push_back(1 - 0.3 * (1 - std::pow(random.uniform(), 1 / support_[j]->share)));
    queue.emplace(priority[j] * support_[j]->gain, j);
  }
  Centers centers;
  for (int taken = 0; taken < dual_.problem.k;) {
    if (queue.empty()) {
      const double* x = points.row(random.below(points.n));
      centers.insert(centers.end(), x, x + points.d), ++taken;
      continue;
    }
    const auto [stale, j] = queue.top();
    queue.pop();
    const double* center = support_[j]->center.data();
    double gain = 0;
    for (int i : members_[j]) gain += positive(dual_.term(i, center) - collected[i]);
    if (!queue.empty() && priority[j] * gain < std::min(stale, queue.top().first)) {
      queue.emplace(priority[j] * gain, j);
      continue;
    }
    for (int i : members_[j]) collected[i] = std::max(collected[i], dual_.term(i, center));
    centers.insert(centers.end(), center, center + points.d), ++taken;
  }
  return centers;
}

// Scores a pair by what each decision takes from the columns' gains at the present prices.
std::optional<Pair> CenterSolution::branching_pair(Random& random) const {
  std::optional<Pair> pair;
  double best = 0;
  for (std::size_t j = 0; j < support_.size(); ++j) {
    if (random.uniform() > 5 * support_[j]->share) continue;
    std::vector<int> points = members_[j];
    const int count = static_cast<int>(std::min(kCandidates, points.size()));
    for (int a = 0; a < count; ++a)
      std::swap(points[a], points[a + random.below(static_cast<int>(points.size()) - a)]);
    std::vector<double> apart(count * count), together(count * count), term(count);
    for (const Column* column : support_) {
      for (int a = 0; a < count; ++a) {
        term[a] = dual_.term(points[a], column->center.data());
        for (int excluded : column->excluded)
          if (dual_.exclusion.points[excluded] == points[a]) term[a] = -column->gain;
      }
      if (std::none_of(term.begin(), term.end(), [](double value) { return value > 0; })) continue;
      for (int a = 0; a < count; ++a)
        for (int b = 0; b < a; ++b) {
          const double low = lesser(term[a], term[b]), high = greater(term[a], term[b]);
          apart[a * count + b] += column->share * positive(low);
          together[a * count + b] += column->share * positive(lesser(high, -low));
        }
    }
    for (int a = 0; a < count; ++a)
      for (int b = 0; b < a; ++b) {
        const double score = std::sqrt(apart[a * count + b]) * std::sqrt(together[a * count + b]);
        if (score > best && !dual_.problem.conflicts.between(points[a], points[b]))
          best = score, pair = Pair{points[a], points[b]};
      }
  }
  return pair;
}

}  // namespace mssc
