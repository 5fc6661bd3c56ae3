#include "model/reduction.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/random.h"

namespace mssc {
namespace {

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
  for (int i = 0; i < n; ++i) parent[i] = parent[parent[i]];
  return parent;
}

std::uint64_t hash_row(const double* x, int d) {
  std::uint64_t hash = 0;
  for (int t = 0; t < d; ++t) hash += mix(t + std::bit_cast<std::uint64_t>(x[t] + 0.0));  // -0 becomes 0
  return hash;
}

}  // namespace

Reduction::Reduction(const Points& rows, int k, const Constraints& constraints)
    : group_of(components(rows.n, constraints.must_link)) {
  for (int i = 0; i < rows.n; ++i)
    if (group_of[i] == i) first_row.push_back(i);
  const int count = renumber(group_of, rows.n), d = rows.d;
  std::vector<Pair> apart;
  for (auto [a, b] : constraints.cannot_link) apart.push_back({group_of[a], group_of[b]});
  problem.k = k;
  problem.conflicts = Conflicts(count, std::move(apart));
  if (count == rows.n) {
    problem.points = rows;
    return;
  }

  Moments groups(rows.x, rows.w, group_of, count);
  constant = groups.total_cost();
  const double largest = *std::max_element(groups.size.begin(), groups.size.end());
  relative_error = rounding(rows.n + 2 * largest + d + 8);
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
  displacement =
      rounding(1) * std::sqrt(magnitude) + rounding(2 * largest + 4) * std::sqrt((largest + 1) * constant);
  problem.points = {count, d, std::move(groups.centers), std::move(groups.weight)};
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
  return problem.points.n < problem.k ||
         std::ranges::any_of(problem.conflicts.pairs(), [](Pair pair) { return pair.a == pair.b; });
}

std::vector<Pair> find_duplicates(const Model& model, double bytes) {
  constexpr Conditions kSupported = kCannotLinks;
  const auto& [rows, k, constraints] = model;
  if (constraints.conditions() & ~kSupported) return {};
  std::vector<bool> named(rows.n);
  for (const auto* pairs : {&constraints.must_link, &constraints.cannot_link})
    for (auto [a, b] : *pairs) named[a] = named[b] = true;
  Labels groups = components(rows.n, constraints.must_link);
  const std::size_t most = renumber(groups, rows.n) - k;

  std::vector<int> table(std::bit_ceil(2 * static_cast<std::size_t>(rows.n)), -1);
  const std::size_t mask = table.size() - 1;
  std::vector<Pair> merges;
  for (int i = 0; i < rows.n && merges.size() < most; ++i) {
    if (named[i]) continue;
    const double* x = rows.row(i);
    std::size_t slot = hash_row(x, rows.d) & mask;
    while (table[slot] >= 0 && !std::equal(x, x + rows.d, rows.row(table[slot]))) slot = (slot + 1) & mask;
    if (table[slot] < 0) {
      table[slot] = i;
    } else {
      merges.push_back({table[slot], i});
    }
  }
  if (8.0 * (rows.n - merges.size()) * rows.d > bytes) merges.clear();
  return merges;
}

void remove_offsets(Points& rows) {
  std::vector<double> low(rows.d, kInfinity), high(rows.d, -kInfinity), offset(rows.d);
  for (int i = 0; i < rows.n; ++i)
    for (int t = 0; t < rows.d; ++t) {
      low[t] = lesser(low[t], rows.row(i)[t]);
      high[t] = greater(high[t], rows.row(i)[t]);
    }
  // Numbers within a factor of two subtract exactly (Sterbenz).
  for (int t = 0; t < rows.d; ++t) {
    if (low[t] > 0 && high[t] <= 2 * low[t]) offset[t] = low[t];
    if (high[t] < 0 && low[t] >= 2 * high[t]) offset[t] = high[t];
  }
  if (std::ranges::count(offset, 0.0) == rows.d) return;
  for (int i = 0; i < rows.n; ++i)
    for (int t = 0; t < rows.d; ++t) rows.row(i)[t] -= offset[t];
}

}  // namespace mssc
