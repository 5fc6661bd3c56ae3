#include "bounds/line/path.h"

#include <algorithm>
#include <numeric>

#include "bounds/line/safe_bound.h"

namespace mssc {
namespace {

constexpr int kCoarsening = 16;      // points in one, for a first guess of the penalty
constexpr int kGrain = 1 << 15;      // points that a thread labels at once
constexpr double kStretch = 0.6;     // of the last run's length: the ends that are tried at once
constexpr double kErrorShare = 0.2;  // of the gap: more rounding than this calls for wider sums

struct Path {
  std::vector<int> cuts;  // from 0 to n
  double cost = 0;
  int clusters() const { return static_cast<int>(cuts.size()) - 1; }
};

// Finds the potentials of a stretch of ends from the starts before it, and keeps as many as no start inside
// it would lower (after Wilber). A start that lowers any of them lowers the last too.
Path shortest_path(const Intervals& line, double penalty, std::vector<double>& potential) {
  const int n = line.size();
  potential.clear();
  grow(potential, n + 1, line.threads);
  Scratch<int> previous(n + 1);
  previous[0] = 0;
  double* f = potential.data();
  for (int done = 0, length = 1; done < n;) {
    int last = std::min(n, done + length);
    best_runs(line, f, {previous[done], done}, {done + 1, last}, f, previous.data());
    for (int j = done + 1; j <= last; ++j) f[j] += penalty;
    while (last > done + 1 && best_run(line, f, {done + 1, last - 1}, last).value + penalty < f[last])
      last = done + (last - done) / 2;
    done = last;
    length = 1 + static_cast<int>(kStretch * (done - previous[done]));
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
  Path few{{0, n}, line.cost(0, n)}, many;
  int most = n;  // clusters in `many`, which has a point in each until it is replaced
  if (!(penalty > 0)) {
    penalty = 2 * few.cost / k / k / k;  // right for evenly spread points
    if (n > 8 * kCoarsening * k) best_path(line.coarse(kCoarsening), k, penalty = 0, potential, control);
  }
  for (bool secant = false; !control.stopped();) {
    Path path = shortest_path(line, penalty, potential);
    const int count = path.clusters();
    if (count == k) return path;
    const bool closer = count > few.clusters() && count < most;
    if (secant && !closer) {
      for (int cut = 0; most == n && cut <= n; ++cut) many.cuts.push_back(cut);
      return splice(few, many, k);
    }
    if (closer) (count < k ? few : many) = std::move(path);
    if (closer && count > k) most = count;
    secant = !closer || (few.clusters() > 1 && most < n);
    penalty = secant ? (few.cost - many.cost) / (most - few.clusters())
                     : penalty * std::pow(static_cast<double>(count) / k, 3);
  }
  return {};
}

}  // namespace

Split best_split(Intervals& line, int k, double gap, const Control& control) {
  double penalty = 0;
  std::vector<double> potential;
  Path path = best_path(line, k, penalty, potential, control);
  if (path.clusters() != k || !(k * error_factor(line) * line.error() < kErrorShare * gap * path.cost)) {
    line.double_precision();
    if (path.clusters() != k || !(k * line.error() < path.cost)) penalty = 0;
    path = best_path(line, k, penalty, potential, control);
  }
  if (path.clusters() != k) return {};
  // Rounding grows with the penalty, and one more cluster cannot save more than the whole cost.
  if (penalty > path.cost) shortest_path(line, positive(path.cost), potential);
  Labels labels;
  grow(labels, line.size(), line.threads);
  parallel_ranges(line.size(), kGrain, line.threads, [&](int begin, int end) {
    auto next = std::ranges::upper_bound(path.cuts, begin);
    for (int i = begin; i < end; ++i) {
      while (*next <= i) ++next;
      labels[line.order[i]] = static_cast<int>(next - path.cuts.begin()) - 1;
    }
  });
  return {std::move(labels), std::move(potential)};
}

}  // namespace mssc
