#include "bounds/subsets/deal.h"

#include <algorithm>
#include <numeric>

#include "bounds/subsets/tuning.h"

namespace mssc::subsets {

// Under the incumbent's labels the subsets' costs add up to the whole cost, less the scatter of each
// cluster's subset means around its center. So a cluster's points go round the subsets, the farthest first,
// and each joins the one whose offset from the center it cancels best.
std::vector<Part> deal(const NodeTask& task, const Part& stock, int count) {
  const Points& points = task.problem().points;
  const Clustering& best = *task.incumbent.best();
  const int d = points.d;
  const auto center = [&](int i) { return &best.centers[static_cast<std::size_t>(best.labels[i]) * d]; };
  std::vector<std::tuple<int, double, int>> order;
  for (int i : stock.points)
    order.emplace_back(best.labels[i], -points.w[i] * squared_distance(points.row(i), center(i), d), i);
  std::ranges::sort(order);

  std::vector<int> owner(points.n), waiting;
  std::vector<double> offsets(static_cast<std::size_t>(count) * d), pull(d);
  for (int previous = -1; const auto& [cluster, cost, i] : order) {
    if (std::exchange(previous, cluster) != cluster) std::ranges::fill(offsets, 0);
    for (int s = waiting.empty() ? 0 : count; s < count; ++s) waiting.push_back(s);
    for (int t = 0; t < d; ++t) pull[t] = points.w[i] * (points.row(i)[t] - center(i)[t]);
    const auto along = [&](int s) {
      return std::inner_product(pull.begin(), pull.end(), &offsets[s * d], 0.0);
    };
    const auto choices = std::span(waiting).last(std::min<std::size_t>(kChoices, waiting.size()));
    std::iter_swap(std::ranges::min_element(choices, {}, along), waiting.end() - 1);
    owner[i] = waiting.back();
    waiting.pop_back();
    for (int t = 0; t < d; ++t) offsets[owner[i] * d + t] += pull[t];
  }
  std::vector<Part> parts(count);
  for (std::size_t place = 0; place < stock.points.size(); ++place) {
    const int i = stock.points[place];
    // A cannot-link counts only inside a subset, so a pair that has no other stays together.
    const auto others = task.problem().conflicts.of(i);
    if (others.size() == 1 && others[0] < i && task.problem().conflicts.of(others[0]).size() == 1)
      owner[i] = owner[others[0]];
    parts[owner[i]].points.push_back(i);
    parts[owner[i]].shares.push_back(stock.shares[place]);
  }
  return parts;
}

}  // namespace mssc::subsets
