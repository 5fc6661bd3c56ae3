#include "bounds/center/solution.h"

#include <algorithm>
#include <queue>

#include "bounds/center/mean_shift.h"
#include "heuristic/nearest.h"

namespace mssc {
namespace {

constexpr std::size_t kCandidates = 24;  // points from each column, whose pairs are scored

using Losses = double[kCandidates][kCandidates];

// What a column loses if two points must be apart, and if they must be together.
MSSC_KERNEL void add_losses(const double* term, double share, Losses& apart, Losses& together) {
  for (std::size_t a = 0; a < kCandidates; ++a) {
#pragma omp simd
    for (std::size_t b = 0; b < kCandidates; ++b) {
      const double low = lesser(term[a], term[b]), high = greater(term[a], term[b]);
      apart[a][b] += share * positive(low);
      together[a][b] += share * positive(lesser(high, -low));
    }
  }
}

}  // namespace

CenterSolution::CenterSolution(const Dual& dual) : dual_(dual) {
  const Field field(dual);
  MeanShift shift(field);
  for (const Column& column : dual.pool) {
    if (!(column.share > 0)) continue;
    support_.push_back(&column);
    members_.push_back(shift.members(column));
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
  const int k = dual_.problem.k;
  std::vector<std::vector<int>> vacant = dual_.problem.limits.kinds(k);
  for (std::vector<int>& clusters : vacant) std::ranges::reverse(clusters);
  std::vector<const double*> chosen(k);
  while (!queue.empty() && !std::ranges::all_of(vacant, &std::vector<int>::empty)) {
    const auto [stale, j] = queue.top();
    queue.pop();
    const Column& column = *support_[j];
    if (vacant[column.kind].empty()) continue;
    double gain = 0, whole = kUnderflow;
    for (int i : members_[j]) {
      const double term = dual_.term(i, column);
      gain += positive(term - collected[i]);
      whole += term;
    }
    if (dual_.loads) gain *= column.gain / whole;  // whose terms do not add up to the gain
    if (!queue.empty() && priority[j] * gain < std::min(stale, queue.top().first)) {
      queue.emplace(priority[j] * gain, j);
      continue;
    }
    for (int i : members_[j]) collected[i] = std::max(collected[i], dual_.term(i, column));
    chosen[vacant[column.kind].back()] = column.center.data();
    vacant[column.kind].pop_back();
  }
  Centers centers;
  for (const double* center : chosen) {
    if (!center) center = points.row(random.below(points.n));
    centers.insert(centers.end(), center, center + points.d);
  }
  return centers;
}

Labels CenterSolution::rounded_labels(Random& random) const {
  Labels labels = nearest_centers(dual_.problem.points, round(random));
  for (int slot = 0; slot < dual_.blocks.n && !dual_.left_out.empty(); ++slot)
    if (dual_.is_out(slot) || dual_.left_out[slot] > 0.5)
      labels[dual_.blocks.point_at[slot]] = dual_.problem.k;
  return labels;
}

std::pair<double, int> CenterSolution::doubtful_point() const {
  std::pair<double, int> best = {};
  if (dual_.left_out.empty()) return best;
  std::vector<double> gains(dual_.blocks.n);
  for (std::size_t j = 0; j < support_.size(); ++j)
    for (int i : members_[j]) gains[i] += support_[j]->share * dual_.term(i, *support_[j]);
  for (int i = 0; i < dual_.blocks.n; ++i) {
    const double out = dual_.left_out[dual_.blocks.slot_of[i]];
    if (dual_.problem.outliers.standing[i] != Standing::kOpen || !(out > 0 && out < 1)) continue;
    best = std::max(best, {gains[i] * std::sqrt(out / std::max(1 - out, out)), i});
  }
  return best;
}

// Scores pairs by what each decision takes from the columns' gains at the present prices.
std::pair<double, Pair> CenterSolution::best_pair(std::span<const int> points,
                                                  const std::vector<const Column*>& columns) const {
  const int count = static_cast<int>(points.size());
  Losses apart = {}, together = {};
  for (const Column* column : columns) {
    double term[kCandidates] = {};
    for (int a = 0; a < count; ++a) {
      term[a] = dual_.term(points[a], *column);
      for (int excluded : column->excluded)
        if (dual_.exclusion.points[excluded] == points[a]) term[a] = -column->gain;
    }
    add_losses(term, column->share, apart, together);
  }
  std::pair<double, Pair> best = {};
  for (int a = 0; a < count; ++a)
    for (int b = 0; b < a; ++b) {
      const double score = std::sqrt(apart[a][b]) * std::sqrt(together[a][b]);
      if (score > best.first && !dual_.problem.conflicts.between(points[a], points[b]))
        best = {score, {points[a], points[b]}};
    }
  return best;
}

// The best pair in a sample of each column's points, for a sample of the columns.
std::vector<std::pair<double, Pair>> CenterSolution::scored_pairs(Random& random) const {
  std::vector<std::vector<int>> columns_at(dual_.blocks.n);
  for (std::size_t j = 0; j < support_.size(); ++j)
    for (int i : members_[j]) columns_at[i].push_back(static_cast<int>(j));
  // A decision on a point of a triple dissolves that, and so gains less than its terms promise.
  std::vector<bool> tied(dual_.blocks.n);
  for (const Triple& triple : dual_.triples)
    for (int i : triple.points) tied[i] = true;

  std::vector<std::pair<double, Pair>> scored;
  for (std::size_t j = 0; j < support_.size(); ++j) {
    if (random.uniform() > 5 * support_[j]->share) continue;
    std::vector<int> points = members_[j];
    std::erase_if(points, [&](int i) { return tied[i]; });
    const int count = static_cast<int>(std::min(kCandidates, points.size()));
    std::vector<const Column*> columns;
    std::vector<bool> listed(support_.size());
    for (int a = 0; a < count; ++a) {
      std::swap(points[a], points[a + random.below(static_cast<int>(points.size()) - a)]);
      for (int other : columns_at[points[a]])
        if (!listed[other]) {
          listed[other] = true;
          columns.push_back(support_[other]);
        }
    }
    scored.push_back(best_pair(std::span(points).first(count), columns));
  }
  return scored;
}

std::optional<Pair> CenterSolution::branching_pair(Random& random) const {
  const std::vector<std::pair<double, Pair>> scored = scored_pairs(random);
  const auto best = std::ranges::max_element(scored);
  if (best == scored.end() || !(best->first > doubtful_point().first)) return {};
  return best->second;
}

}  // namespace mssc
