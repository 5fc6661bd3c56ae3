// One dimension, where clusters are intervals.
// With a penalty for each cluster in place of their number, the best split is a shortest path whose
// lengths obey the Monge inequality. Some penalty gives exactly k clusters, and the path's potentials
// prove the bound. The time does not depend on k.
#include <algorithm>
#include <numeric>

#include "bounds/bound.h"
#include "bounds/line/safe_bound.h"

namespace mssc {
namespace {

constexpr int kCoarsening = 16;      // points in one, for a first guess of the penalty
constexpr double kErrorShare = 0.2;  // of the gap: more rounding than this calls for wider sums

struct Path {
  std::vector<int> cuts;  // from 0 to n
  double cost = 0;
  int clusters() const { return static_cast<int>(cuts.size()) - 1; }
};

// Keeps a queue of the starts that can still be best, each with the first end for which it is.
MSSC_CLONES Path shortest_path(const Intervals& line, double penalty, std::vector<double>& potential) {
  const int n = line.size();
  potential.assign(n + 1, 0);
  std::vector<int> previous(n + 1);
  std::vector<Pair> queue{{0, 1}};
  const auto beats = [&](int i, int rival, int end) {
    return potential[i] + line.cost(i, end) < potential[rival] + line.cost(rival, end);
  };
  std::size_t head = 0;
  for (int j = 1; j <= n; ++j) {
    while (head + 1 < queue.size() && queue[head + 1].b <= j) ++head;
    const int start = previous[j] = queue[head].a;
    potential[j] = potential[start] + line.cost(start, j) + penalty;
    if (j == n || !beats(j, queue.back().a, n)) continue;
    while (queue.size() > head && beats(j, queue.back().a, std::max(queue.back().b, j + 1))) queue.pop_back();
    int low = j, high = j + 1;  // j loses at low and wins at high
    if (queue.size() > head) {
      const int rival = queue.back().a;
      low = std::max(queue.back().b, j + 1);
      for (int step = 1; (high = std::min(n, low + step)) < n && !beats(j, rival, high); step *= 2)
        low = high;
      while (high - low > 1) (beats(j, rival, (low + high) / 2) ? high : low) = (low + high) / 2;
    }
    queue.push_back({j, high});
  }
  Path path{{n}};
  for (int j = n; j > 0; j = previous[j]) {
    path.cuts.push_back(previous[j]);
    path.cost += line.cost(previous[j], j);
  }
  std::reverse(path.cuts.begin(), path.cuts.end());
  return path;
}

// Two paths that tie under one penalty, joined where a cluster of `many` lies inside one of `few`.
Path splice(const Path& few, const Path& many, int k) {
  for (int i = 0, j = k - few.clusters(); i < few.clusters(); ++i, ++j)
    if (few.cuts[i] <= many.cuts[j] && many.cuts[j + 1] <= few.cuts[i + 1]) {
      Path path{{many.cuts.begin(), many.cuts.begin() + j + 1}};
      path.cuts.insert(path.cuts.end(), few.cuts.begin() + i + 1, few.cuts.end());
      return path;
    }
  return {};
}

// Searches for the penalty, from the one given if that is positive. Leaves it behind with its potentials.
Path best_path(const Intervals& line, int k, double& penalty, std::vector<double>& potential,
               const Control& control) {
  const int n = line.size();
  Path few{{0, n}, line.cost(0, n)}, many{std::vector<int>(n + 1), 0};
  std::iota(many.cuts.begin(), many.cuts.end(), 0);
  if (!(penalty > 0)) {
    penalty = 2 * few.cost / k / k / k;  // right for evenly spread points
    if (n > 8 * kCoarsening * k) best_path(line.coarse(kCoarsening), k, penalty = 0, potential, control);
  }
  for (bool secant = false; !control.stopped();) {
    Path path = shortest_path(line, penalty, potential);
    const int count = path.clusters();
    if (count == k) return path;
    const bool closer = count > few.clusters() && count < many.clusters();
    if (secant && !closer) return splice(few, many, k);
    if (closer) (count < k ? few : many) = std::move(path);
    secant = !closer || (few.clusters() > 1 && many.clusters() < n);
    penalty = secant ? (few.cost - many.cost) / (many.clusters() - few.clusters())
                     : penalty * std::pow(static_cast<double>(count) / k, 3);
  }
  return {};
}

// It finds the best clustering too. Extreme outliers or weights can leave the bound short of its cost.
Outcome solve(NodeTask& task) {
  const Points& points = task.problem().points;
  const int k = task.problem().k;
  Intervals line(points);
  double penalty = 0;
  std::vector<double> potential;
  Path path = best_path(line, k, penalty, potential, task.control);
  if (path.clusters() != k || !(k * error_factor(line) * line.error() < kErrorShare * task.gap * path.cost)) {
    line.double_precision();
    if (path.clusters() != k || !(k * line.error() < path.cost)) penalty = 0;
    path = best_path(line, k, penalty, potential, task.control);
  }
  if (path.clusters() != k) return {.gave_up = true};
  // Rounding grows with the penalty, and one more cluster cannot save more than the whole cost.
  if (penalty > path.cost) shortest_path(line, positive(path.cost), potential);

  Labels labels(points.n);
  for (int c = 0; c < k; ++c)
    for (int i = path.cuts[c]; i < path.cuts[c + 1]; ++i) labels[line.order[i]] = c;
  task.incumbent.accept(evaluate(points, std::move(labels), k));
  const double bound = safe_bound(line, potential, k);
  task.prove(bound, {"dp", {{"potentials", std::move(potential)}, {"order", std::move(line.order)}}});
  return {.gave_up = !task.closed()};
}

}  // namespace

const Bound kLineBound{
    .name = "dp",
    .stage = Stage::kBeforeHeuristic,
    .supports = 0,
    .worth = [](const Survey& survey, bool) { return Worth{survey.problem.points.d == 1 ? kInfinity : 0}; },
    .prepare = [](const Survey&) { return in_one_step(solve); }};

}  // namespace mssc
