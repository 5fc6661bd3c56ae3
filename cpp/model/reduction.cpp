#include "model/reduction.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/prefetch.h"
#include "base/random.h"

namespace mssc {
namespace {

// On a line, few duplicates among so many rows cost less than looking for more.
constexpr int kLineSample = 1 << 16;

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

// A hash table of rows, which are looked up in order. Waiting for memory would take most of the time. So it
// asks for slots ahead, and an entry holds some bits of the hash above its row's number plus one.
class SeenRows {
 public:
  explicit SeenRows(const Points& rows)
      : rows_(rows),
        table_(std::bit_ceil(2 * static_cast<std::size_t>(rows.n))),
        row_bits_(std::bit_ceil(rows.n + 1u) - 1) {}

  // The first row that was added and equals row i. If there is none, i is added.
  int first_like(int i) {
    while (hashed_ < rows_.n && hashed_ - i < kAhead) hash_next();
    const std::uint64_t hash = hashes_[i % kAhead];
    const std::uint32_t tag = static_cast<std::uint32_t>(hash >> 32) & ~row_bits_;
    const double* x = rows_.row(i);
    for (std::size_t slot = wrapped(hash);; slot = wrapped(slot + 1)) {
      std::uint32_t& entry = table_[slot];
      if (entry == 0) entry = tag | (i + 1);
      const int row = static_cast<int>(entry & row_bits_) - 1;
      if (row == i || ((entry & ~row_bits_) == tag && std::equal(x, x + rows_.d, rows_.row(row)))) return row;
    }
  }

 private:
  static constexpr int kAhead = 16;

  std::size_t wrapped(std::uint64_t slot) const { return slot & (table_.size() - 1); }

  void hash_next() {
    const std::uint64_t hash = hash_row(rows_.row(hashed_), rows_.d);
    hashes_[hashed_++ % kAhead] = hash;
    prefetch(&table_[wrapped(hash)]);
  }

  const Points& rows_;
  std::vector<std::uint32_t> table_;
  std::uint32_t row_bits_;
  std::uint64_t hashes_[kAhead] = {};
  int hashed_ = 0;
};

}  // namespace

Reduction::Reduction(const Points& rows, int k, const Constraints& constraints)
    : group_of(components(rows.n, constraints.must_link)) {
  for (int i = 0; i < rows.n; ++i)
    if (group_of[i] == i) first_row.push_back(i);
  const int count = renumber(group_of, rows.n), d = rows.d;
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

std::vector<Pair> find_duplicates(const Model& model, double bytes) {
  constexpr Conditions kSupported = kCannotLinks;
  const auto& [rows, k, constraints] = model;
  if (constraints.conditions() & ~kSupported) return {};
  std::vector<bool> named(rows.n);
  for (const auto* pairs : {&constraints.must_link, &constraints.cannot_link})
    for (auto [a, b] : *pairs) named[a] = named[b] = true;
  Labels groups = components(rows.n, constraints.must_link);
  const std::size_t most = renumber(groups, rows.n) - k;

  SeenRows seen(rows);
  std::vector<Pair> merges;
  for (int i = 0; i < rows.n && merges.size() < most; ++i) {
    if (rows.d == 1 && i == kLineSample + 2 * k && merges.size() < kLineSample / 8) return {};
    if (named[i]) continue;
    if (const int first = seen.first_like(i); first != i) merges.push_back({first, i});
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
