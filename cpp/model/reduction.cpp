#include "model/reduction.h"

#include <algorithm>
#include <numeric>

#include "model/equal_rows.h"

namespace mssc {
namespace {

// On a line, few duplicates among so many rows cost less than looking for more.
constexpr int kLineSample = 1 << 16;
constexpr int kOffsetRows = 1024;  // between two looks at the columns' ranges

// Labels each row with the lowest row that must-links join it to.
Labels components(int n, const std::vector<Pair>& links) {
  Labels parent(n);
  std::iota(parent.begin(), parent.end(), 0);
  const auto find = [&](int i) {
    while (parent[i] != i) i = parent[i] = parent[parent[i]];
    return i;
  };
  for (auto [a, b] : links) {
    const int first = find(a), second = find(b);
    parent[std::max(first, second)] = std::min(first, second);
  }
  for (int i = 0; i < n && !links.empty(); ++i) parent[i] = parent[parent[i]];
  return parent;
}

}  // namespace

Reduction::Reduction(const Points& rows, int k, const Constraints& constraints)
    : group_of(components(rows.n, constraints.must_link)) {
  const bool alone = constraints.must_link.empty();
  if (alone) first_row = group_of;
  for (int i = 0; i < rows.n && !alone; ++i) {
    const int first = group_of[i];
    group_of[i] = first == i ? static_cast<int>(first_row.size()) : group_of[first];
    if (first == i) first_row.push_back(i);
  }
  const int count = static_cast<int>(first_row.size()), d = rows.d;
  std::vector<Pair> apart;
  for (auto [a, b] : constraints.cannot_link) apart.push_back({group_of[a], group_of[b]});
  problem.k = k;
  problem.limits = constraints.limits;
  Outliers& outliers = problem.outliers;
  if (constraints.leave_out()) {
    settle_outliers(constraints, apart);
    const auto is_out = [&](int g) { return outliers.standing[g] == Standing::kOut; };
    std::erase_if(apart, [&](Pair pair) { return is_out(pair.a) || is_out(pair.b); });
    relative_error = rounding(rows.n + 8);
  }
  problem.conflicts = Conflicts(count, std::move(apart));
  if (count == rows.n) {
    problem.points = rows;
    return;
  }

  problem.limits.loads = constraints.limits.sums(group_of, count);
  Moments groups(rows.x, rows.w, group_of, count);
  for (int g = 0; g < count; ++g) {
    const Standing standing = outliers.empty() ? Standing::kKept : outliers.standing[g];
    if (standing == Standing::kKept) constant += groups.cost[g];
    if (standing == Standing::kOpen) outliers.fee[g] = groups.cost[g];
  }
  const double largest = *std::max_element(groups.size.begin(), groups.size.end());
  relative_error += rounding(rows.n + 2 * largest + d + 8);
  // A centroid is its anchor plus a mean difference. The last addition rounds by the centroid's size, and
  // the mean by the group's spread. A group of equal rows has no error at all.
  std::vector<bool> spread(count);
  for (int i = 0; i < rows.n; ++i)
    if (!std::equal(rows.row(i), rows.row(i) + d, rows.row(first_row[group_of[i]])))
      spread[group_of[i]] = true;
  double magnitude = 0;
  for (int g = 0; g < count; ++g) {
    const double* center = &groups.centers[static_cast<std::size_t>(g) * d];
    if (spread[g]) magnitude += groups.weight[g] * std::inner_product(center, center + d, center, 0.0);
  }
  displacement = rounding(1) * std::sqrt(magnitude) +
                 rounding(2 * largest + 4) * std::sqrt((largest + 1) * groups.total_cost());
  problem.points = {count, d, std::move(groups.centers), std::move(groups.weight)};
}

void Reduction::settle_outliers(const Constraints& constraints, const std::vector<Pair>& apart) {
  const std::size_t count = first_row.size();
  Outliers& outliers =
      problem.outliers = {constraints.outliers, constraints.price, std::vector<Standing>(count),
                          std::vector<double>(count), std::vector<double>(count)};
  for (std::size_t i = 0; i < group_of.size(); ++i)
    outliers.rows[group_of[i]] += outliers.priced() ? constraints.extent[i] : 1;
  for (int row : constraints.kept) outliers.standing[group_of[row]] = Standing::kKept;
  const auto leave_out = [&](int g) {
    const Standing before = std::exchange(outliers.standing[g], Standing::kOut);
    decisions_clash_ |= before == Standing::kKept;
    if (before == Standing::kOut) return;
    constant += outliers.price * outliers.rows[g];
    if (!outliers.priced()) outliers.count -= static_cast<int>(outliers.rows[g]);
  };
  for (int row : constraints.left_out) leave_out(group_of[row]);
  for (auto [a, b] : apart)
    if (a == b) leave_out(a);
  if (outliers.priced()) return;
  double open = 0;
  for (std::size_t g = 0; g < count; ++g) {
    if (outliers.standing[g] != Standing::kOpen) continue;
    if (outliers.rows[g] > outliers.count) outliers.standing[g] = Standing::kKept;
    if (outliers.rows[g] <= outliers.count) open += outliers.rows[g];
  }
  decisions_clash_ |= outliers.count < 0 || open < outliers.count;
}

Reduction Reduction::taking(Points& rows, int k, const Constraints& constraints) {
  if (!constraints.must_link.empty()) return {rows, k, constraints};
  Reduction whole({rows.n, 0, {}, {}}, k, constraints);
  whole.problem.points = std::exchange(rows, {});
  return whole;
}

double Reduction::lift(double bound) const {
  return positive((constant + displaced(bound, displacement)) * (1 - relative_error) - 1e20 * kUnderflow);
}

bool Reduction::contradictory() const {
  const auto& [points, k, conflicts, limits, outliers] = problem;
  if (decisions_clash_ || points.n - std::ranges::count(outliers.standing, Standing::kOut) < k ||
      std::ranges::any_of(conflicts.pairs(), [](Pair pair) { return pair.a == pair.b; }))
    return true;
  // A kept group may be too large for every cluster.
  for (int r = 0; r < limits.count; ++r) {
    double room = -kInfinity, least = 0, largest = 0;
    for (int c = 0; c < k; ++c) room = std::max(room, limits.of(c)[r].high);
    for (int g = 0; g < points.n; ++g) {
      least = std::min(least, limits.load(g)[r]);
      if (outliers.empty() || outliers.standing[g] == Standing::kKept)
        largest = std::max(largest, limits.load(g)[r]);
    }
    if (least == 0 && largest > room) return true;
  }
  Labels labels = only_clustering();
  return !labels.empty() && !limits.arrange(labels, k);
}

Labels Reduction::only_clustering() const {
  const std::vector<Standing>& standing = problem.outliers.standing;
  const int n = problem.points.n, k = problem.k;
  if (n - std::ranges::count(standing, Standing::kOut) != k || std::ranges::count(standing, Standing::kOpen))
    return {};
  Labels labels(n, k);
  for (int g = 0, next = 0; g < n; ++g)
    if (standing.empty() || standing[g] == Standing::kKept) labels[g] = next++;
  problem.limits.arrange(labels, k);
  return labels;
}

std::vector<Pair> find_duplicates(const Model& model, double bytes, int threads) {
  constexpr Conditions kSupported = kCannotLinks;
  const auto& [rows, k, constraints] = model;
  if (constraints.conditions() & ~kSupported) return {};
  std::vector<bool> named(rows.n);
  for (const auto* pairs : {&constraints.must_link, &constraints.cannot_link})
    for (auto [a, b] : *pairs) named[a] = named[b] = true;
  std::size_t most = rows.n - k;
  if (!constraints.must_link.empty()) {
    Labels groups = components(rows.n, constraints.must_link);
    most = renumber(groups, rows.n) - k;
  }
  if (const int sample = kLineSample + 2 * k; rows.d == 1 && rows.n > sample)
    if (equal_rows(rows, sample, named, threads).size() < kLineSample / 8) return {};
  std::vector<Pair> merges = equal_rows(rows, rows.n, named, threads);
  merges.resize(std::min(merges.size(), most));
  if (8.0 * (rows.n - merges.size()) * rows.d > bytes) merges.clear();
  return merges;
}

void remove_offsets(Points& rows) {
  std::vector<double> low(rows.d, kInfinity), high(rows.d, -kInfinity), offset(rows.d);
  // The first rows mostly show that no column can move.
  for (int first = 0; first < rows.n; first += kOffsetRows) {
    for (int i = first; i < std::min(rows.n, first + kOffsetRows); ++i)
      for (int t = 0; t < rows.d; ++t) {
        low[t] = lesser(low[t], rows.row(i)[t]);
        high[t] = greater(high[t], rows.row(i)[t]);
      }
    // Numbers within a factor of two subtract exactly (Sterbenz).
    for (int t = 0; t < rows.d; ++t)
      offset[t] = low[t] > 0 && high[t] <= 2 * low[t]    ? low[t]
                  : high[t] < 0 && low[t] >= 2 * high[t] ? high[t]
                                                         : 0;
    if (std::ranges::count(offset, 0.0) == rows.d) return;
  }
  for (int i = 0; i < rows.n; ++i)
    for (int t = 0; t < rows.d; ++t) rows.row(i)[t] -= offset[t];
}

}  // namespace mssc
