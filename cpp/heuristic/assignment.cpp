#include "heuristic/assignment.h"

#include <algorithm>
#include <queue>
#include <tuple>

#include "heuristic/tuning.h"

namespace mssc {
namespace {

// A price for each point that has a cannot-link, and each cluster.
class Prices {
 public:
  Prices(const Problem& problem, const Centers& centers) : k_(problem.k), index_(problem.points.n) {
    const Points& points = problem.points;
    for (int i : problem.conflicts.points()) {
      index_[i] = static_cast<int>(values.size());
      for (int c = 0; c < k_; ++c)
        values.push_back(points.w[i] * squared_distance(points.row(i), &centers[c * points.d], points.d));
    }
  }
  int index(int point, int cluster) const { return index_[point] + cluster; }
  double& operator()(int point, int cluster) { return values[index(point, cluster)]; }
  std::span<double> of(int point) { return std::span(values).subspan(index_[point], k_); }

  std::vector<double> values;

 private:
  int k_;
  std::vector<int> index_;
};

// Labels first the points with the fewest options, and among those the ones with most to lose.
bool assign_cheapest(const Conflicts& conflicts, Prices prices, Labels& labels) {
  std::priority_queue<std::tuple<int, double, int>> queue;
  const auto enqueue = [&](int i) {
    int barred = 0;
    double best = kInfinity;
    double second = kInfinity;
    for (double price : prices.of(i)) {
      barred += price == kInfinity;
      second = std::min(second, std::max(best, price));
      best = std::min(best, price);
    }
    queue.emplace(barred, second < kInfinity ? second - best : 0, i);
  };
  Labels chosen = labels;
  for (int i : conflicts.points()) {
    chosen[i] = -1;
    enqueue(i);
  }
  while (!queue.empty()) {
    const int i = std::get<2>(queue.top());
    queue.pop();
    if (chosen[i] >= 0) continue;
    const auto options = prices.of(i);
    const int c = static_cast<int>(std::min_element(options.begin(), options.end()) - options.begin());
    chosen[i] = c;
    if (options[c] == kInfinity) return false;
    for (int other : conflicts.of(i))
      if (chosen[other] < 0 && prices(other, c) < kInfinity) {
        prices(other, c) = kInfinity;
        enqueue(other);
      }
  }
  labels = std::move(chosen);
  return true;
}

}  // namespace

bool assign_greedily(const Problem& problem, const Centers& centers, Labels& labels) {
  return assign_cheapest(problem.conflicts, Prices(problem, centers), labels);
}

bool assign_by_lp(const Problem& problem, const Centers& centers, const LpSolver& solve_lp, Labels& labels) {
  const Conflicts& conflicts = problem.conflicts;
  if (!solve_lp || (conflicts.pairs().size() + conflicts.points().size()) * problem.k > tuning::kLargestLp)
    return false;
  Prices prices(problem, centers);
  const double unit = *std::max_element(prices.values.begin(), prices.values.end()) + kUnderflow;
  LinearProgram lp;
  for (double price : prices.values) lp.add_variable(price / unit, 0, 1);
  for (int i : conflicts.points()) {
    const int row = lp.add_row(1, 1);
    for (int c = 0; c < problem.k; ++c) lp.set(row, prices.index(i, c), 1);
  }
  for (auto [a, b] : conflicts.pairs())
    for (int c = 0; c < problem.k; ++c) {
      const int row = lp.add_row(-kInfinity, 1);
      lp.set(row, prices.index(a, c), 1);
      lp.set(row, prices.index(b, c), 1);
    }
  const std::vector<double> shares = solve_lp(lp).primal;
  if (shares.empty()) return false;
  std::transform(shares.begin(), shares.end(), prices.values.begin(), std::negate<>());
  return assign_cheapest(conflicts, std::move(prices), labels);
}

double work_to_assign(const Problem& problem) {
  const auto points = static_cast<double>(problem.conflicts.points().size());
  const auto pairs = static_cast<double>(problem.conflicts.pairs().size());
  return points * problem.k * work::visit(problem.points.d) + work::kQueued * (points + pairs / 4) +
         work::kLabel * problem.points.n;
}

bool exchange_chains(const Problem& problem, const Centers& centers, Labels& labels, const Control& control) {
  Prices prices(problem, centers);
  std::vector<int> chain, seen(problem.points.n, -1);
  std::vector<bool> tried(prices.values.size());
  bool changed = false;
  unsigned chains = 0;
  for (int start : problem.conflicts.points())
    for (int other = 0; other < problem.k; ++other) {
      const int own = labels[start];
      const int stamp = prices.index(start, other);
      if (tried[stamp] || prices(start, other) >= prices(start, own)) continue;
      if (++chains % 256 == 0 && control.stopped()) return changed;
      double before = 0;
      double after = 0;
      chain.assign(1, start);
      seen[start] = stamp;
      for (std::size_t next = 0; next < chain.size(); ++next) {
        const int i = chain[next];
        const int to = own + other - labels[i];
        tried[prices.index(i, to)] = true;
        before += prices(i, labels[i]);
        after += prices(i, to);
        for (int j : problem.conflicts.of(i))
          if (labels[j] == to && seen[j] != stamp) {
            seen[j] = stamp;
            chain.push_back(j);
          }
      }
      if (after >= before * (1 - 1e-12)) continue;
      for (int i : chain) labels[i] = own + other - labels[i];
      changed = true;
    }
  return changed;
}

}  // namespace mssc
