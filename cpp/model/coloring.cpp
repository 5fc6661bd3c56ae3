#include "model/coloring.h"

#include <algorithm>

namespace mssc {
namespace {

constexpr double kUphill = 0.2;   // the chance that the walk takes a step that breaks one more cannot-link
constexpr double kLoyalty = 0.7;  // the chance that a point refuses to leave its first label. It fades to 0.

// A partial coloring that knows, for each point, how many neighbours have each color.
class Palette {
 public:
  explicit Palette(const Problem& problem)
      : labels(problem.points.n, -1),
        conflicts_(problem.conflicts),
        k_(problem.k),
        barred_(labels.size()),
        uses_(labels.size()) {
    for (int i : conflicts_.points()) uses_[i].resize(k_);
  }
  void set(int i, int c) {
    labels[i] = c;
    for (int j : conflicts_.of(i)) barred_[j] += uses_[j][c]++ == 0;
  }
  void clear(int i) {
    for (int j : conflicts_.of(i)) barred_[j] -= --uses_[j][labels[i]] == 0;
    labels[i] = -1;
  }
  int first_free(int i, int from) const {
    while (from < k_ && uses_[i][from] > 0) ++from;
    return from;
  }
  int clashes(int i, int c) const { return uses_[i][c]; }
  auto urgency(int i) const { return std::pair(barred_[i], conflicts_.of(i).size()); }

  Labels labels;

 private:
  const Conflicts& conflicts_;
  int k_;
  std::vector<int> barred_;
  std::vector<std::vector<int>> uses_;
};

// Backtracking, most constrained point first (Brelaz). Colors not yet used are interchangeable.
bool color_component(std::vector<int>& points, int k, Palette& palette, const Control& control) {
  const int size = static_cast<int>(points.size());
  std::vector<int> used(size + 1);
  for (int depth = 0, from = 0; depth < size;) {
    if (control.stopped()) return false;
    if (from == 0)
      std::iter_swap(points.begin() + depth,
                     std::max_element(points.begin() + depth, points.end(),
                                      [&](int a, int b) { return palette.urgency(a) < palette.urgency(b); }));
    const int c = palette.first_free(points[depth], from);
    if (c < k && c <= used[depth]) {
      palette.set(points[depth], c);
      used[depth + 1] = std::max(used[depth], c + 1);
      ++depth;
      from = 0;
    } else {
      if (--depth < 0) return false;
      from = palette.labels[points[depth]] + 1;
      palette.clear(points[depth]);
    }
  }
  return true;
}

}  // namespace

Coloring color(const Problem& problem, const Control& control) {
  const Conflicts& conflicts = problem.conflicts;
  // A point with fewer than k neighbours left can always be colored after them.
  std::vector<int> degree(problem.points.n), easy;
  for (int i : conflicts.points()) {
    degree[i] = static_cast<int>(conflicts.of(i).size());
    if (degree[i] < problem.k) easy.push_back(i);
  }
  for (std::size_t next = 0; next < easy.size(); ++next)
    for (int j : conflicts.of(easy[next]))
      if (degree[j]-- == problem.k) easy.push_back(j);

  Palette palette(problem);
  for (int start : conflicts.points()) {
    if (degree[start] < problem.k) continue;
    std::vector<int> component{start};
    degree[start] = 0;
    for (std::size_t next = 0; next < component.size(); ++next)
      for (int j : conflicts.of(component[next]))
        if (degree[j] >= problem.k) {
          degree[j] = 0;
          component.push_back(j);
        }
    if (color_component(component, problem.k, palette, control)) continue;
    if (control.stopped()) return {};
    std::sort(component.begin(), component.end());
    return {{}, component};
  }
  for (auto i = easy.rbegin(); i != easy.rend(); ++i) palette.set(*i, palette.first_free(*i, 0));
  std::replace(palette.labels.begin(), palette.labels.end(), -1, 0);
  return {std::move(palette.labels), {}};
}

// Metropolis steps, taken only at points that break a cannot-link (Seitz, Alava and Orponen's focused
// search).
double recolor(const Problem& problem, Labels& labels, double steps, Random& random, const Control& control) {
  const Conflicts& conflicts = problem.conflicts;
  Palette palette(problem);
  for (int i : conflicts.points()) palette.set(i, labels[i]);
  const Labels first = labels;
  std::vector<int> suspects = conflicts.points();  // all that break one, and some that no longer do
  std::vector<bool> listed(labels.size(), true);
  std::int64_t step = 0;
  while (!suspects.empty() && problem.k > 1 && static_cast<double>(step) < steps) {
    int& place = suspects[random.below(static_cast<int>(suspects.size()))];
    const int i = place;
    const int now = palette.clashes(i, labels[i]);
    if (now == 0) {
      listed[i] = false;
      place = suspects.back();
      suspects.pop_back();
      continue;
    }
    if (++step % 1024 == 0 && control.stopped()) break;
    const double loyalty = kLoyalty * (1 - 2 * static_cast<double>(step) / steps);
    if (labels[i] == first[i] && random.uniform() < loyalty) continue;
    const int c = (labels[i] + 1 + random.below(problem.k - 1)) % problem.k;
    int rise = palette.clashes(i, c) - now;
    while (rise > 0 && random.uniform() < kUphill) --rise;
    if (rise > 0) continue;
    palette.clear(i);
    palette.set(i, c);
    labels[i] = c;
    for (int j : conflicts.of(i)) {
      if (labels[j] != c || listed[j]) continue;
      listed[j] = true;
      suspects.push_back(j);
    }
  }
  return static_cast<double>(step);
}

std::vector<int> find_clique(const Problem& problem) {
  const Conflicts& conflicts = problem.conflicts;
  for (int start : conflicts.points()) {
    if (static_cast<int>(conflicts.of(start).size()) < problem.k) continue;
    std::vector<int> clique{start};
    for (int j : conflicts.of(start)) {
      if (std::all_of(clique.begin(), clique.end(), [&](int i) { return conflicts.between(i, j); }))
        clique.push_back(j);
      if (static_cast<int>(clique.size()) > problem.k) return clique;
    }
  }
  return {};
}

}  // namespace mssc
