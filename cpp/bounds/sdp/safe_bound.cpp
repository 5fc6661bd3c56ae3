#include "bounds/sdp/safe_bound.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "linalg/lapack.h"

namespace mssc {
namespace {

// From about 1,000 points on, the checker's search for eigenvectors would take longer than the solve.
constexpr std::size_t kHintedEntries = 1 << 19;

constexpr int kBand = 64;  // rows of the dual matrix that a thread takes at a time

// Whether every clustering obeys cut c, and its multiplier has the right sign.
bool is_valid(const Cuts& cuts, int c, const Problem& problem, bool whole) {
  const auto [apex, members] = cuts[c];
  int last = -1;
  for (int j : members)
    if (j <= std::exchange(last, j) || j >= problem.points.n || j == apex) return false;
  return cuts.multipliers[c] >= 0 && cuts.multipliers[c] < kInfinity &&
         (apex == Cut::kClique ? whole && std::ssize(members) == problem.k + 1
                               : apex >= 0 && apex < problem.points.n);
}

bool is_valid(const DualBlock& dual, const Problem& problem, bool whole, std::size_t rank) {
  const Cuts& cuts = dual.cuts;
  const std::size_t n = problem.points.n, count = cuts.apexes.size();
  if (rank == 0 || dual.values.size() != rank || dual.vectors.size() != rank * n ||
      dual.ceiling.size() != n * (n + 1) / 2 || cuts.multipliers.size() != count ||
      cuts.starts.size() != count + 1 || cuts.starts[0] != 0 ||
      cuts.starts[count] != std::ssize(cuts.points) || !std::ranges::is_sorted(cuts.starts))
    return false;
  for (int c = 0; c < cuts.size(); ++c)
    if (!is_valid(cuts, c, problem, whole)) return false;
  const auto finite = [](double value) { return std::isfinite(value); };
  return std::ranges::all_of(dual.values, finite) && std::ranges::all_of(dual.vectors, finite) &&
         std::ranges::count_if(dual.ceiling, [](float value) { return !(value > -kInfinity); }) == 0 &&
         std::ranges::all_of(problem.conflicts.pairs(),
                             [&](Pair p) { return finite(dual.ceiling[p.b * (p.b + 1ULL) / 2 + p.a]); });
}

bool is_valid(const DualPoint& dual, const Problem& problem, const BlockLayout& layout) {
  const auto& [prices, limits] = dual.rows;
  const auto normal = [](double value) {
    return value == 0 || (std::isfinite(value) && std::abs(value) >= kUnderflow);
  };
  const bool plain = layout.whole && prices.empty() && limits.empty();
  if (std::ssize(dual.blocks) != layout.size() || !(dual.unit > 0 && dual.unit < kInfinity)) return false;
  for (int t = 0; t < layout.size(); ++t)
    if (!is_valid(dual.blocks[t], problem, layout.whole, layout.rank(t))) return false;
  return plain ||
         (std::ssize(prices) == problem.points.n && std::ranges::all_of(prices, normal) &&
          limits.size() == layout.size() * layout.limits.loads.size() && std::ranges::all_of(limits, normal));
}

// Adds the terms of the prices and of a block's limits, each less `error` of its size. False if they
// overflow.
bool add_dense_rows(const Problem& problem, const BlockLayout& layout, int block, const RowMultipliers& rows,
                    const std::vector<double>& root, double error, double* g, int threads) {
  const std::size_t n = problem.points.n;
  const int loads = layout.limits.count;
  std::vector<double> u(n), v(n);
  for (int r = -1; r < loads; ++r) {
    for (std::size_t i = 0; i < n; ++i) {
      const double multiplier = r < 0 ? -rows.prices[i] : rows.limits[(block * loads + r) * n + i];
      u[i] = r < 0 ? root[i] : layout.limits.load(static_cast<int>(i))[r] / root[i];
      v[i] = multiplier / (2 * root[i]);
      const double end = r < 0 ? 0 : layout.limits.of(block)[r].most(multiplier) / problem.points.w[i];
      g[i * n + i] -= end + error * std::abs(end);
    }
    parallel_ranges(static_cast<int>(n), kLanes, threads_for(1.0 * n * n, threads), [&](int begin, int end) {
      for (int i = begin; i < end; ++i)
        for (int j = 0; j <= i; ++j) {
          const double first = u[i] * v[j], second = v[i] * u[j];
          g[i * n + j] += first + second - error * (std::abs(first) + std::abs(second));
        }
    });
  }
  return std::all_of(g, g + n * n, [](double entry) { return std::isfinite(entry); });
}

// Adds the charge, less `error` of it and what its clusters' weights may be off by.
void add_charge(const Problem& problem, const Charge& charge, const std::vector<double>& root, double error,
                double* g) {
  const std::size_t n = problem.points.n;
  const Labels& labels = charge.labels;
  std::vector<double> weight(problem.k + 1);
  for (std::size_t i = 0; i < n; ++i) weight[labels[i]] += problem.points.w[i];
  const double amount = charge.amount * (1 - error - rounding(n));
  for (std::size_t i = 0; i < n; ++i)
    for (std::size_t j = 0; j <= i && labels[i] < problem.k; ++j)
      if (labels[j] == labels[i]) g[i * n + j] += amount * (root[i] / weight[labels[i]] * root[j]);
}

// The lower triangle of G by rows, which LAPACK reads as an upper one. Since Z >= 0, lowering an entry is
// safe, so every rounding is directed down.
bool build_matrix(const Problem& problem, const DualPoint& point, const BlockLayout& layout, int block,
                  const std::vector<double>& root, double* g, int threads, const Control& control) {
  const std::size_t n = problem.points.n;
  const DualBlock& dual = point.blocks[block];
  const double error = rounding(problem.points.d + dual.cuts.size() + 2.0 * layout.limits.count + 16);
  const CostRows rows(problem.points);
  parallel_ranges(static_cast<int>(n), kLanes, threads, [&](int begin, int end) {
    for (int i = begin; i < end && !control.stopped(); ++i) {
      rows.write(i, i + 1, g + i * n);
      for (int j = 0; j <= i; ++j) g[i * n + j] *= 1 - error;
      std::fill(g + i * n + i + 1, g + i * n + n, 0);
    }
  });
  if (control.stopped()) return false;
  if (point.charge) add_charge(problem, *point.charge, root, error, g);
  // An overflow would round up.
  bool finite = point.rows.prices.empty() ||
                add_dense_rows(problem, layout, block, point.rows, root, error, g, threads);
  for (int c = 0; c < dual.cuts.size(); ++c)
    dual.cuts[c].for_each_term([&](int i, int j, int sign) {
      g[i * n + j] += (sign - error) * dual.cuts.multipliers[c] * (i == j ? 1 : 0.5) / (root[i] * root[j]);
      finite &= std::isfinite(g[i * n + j]);
    });
  for (auto [a, b] : problem.conflicts.pairs()) g[b * n + a] = kInfinity;
  parallel_ranges(static_cast<int>(n), kBand, threads_for(1.0 * n * n, threads),
                  [&](std::size_t begin, std::size_t end) {
                    for (std::size_t i = begin; i < end; ++i)
                      for (std::size_t j = 0; j <= i; ++j)
                        g[i * n + j] = lesser(g[i * n + j], point.unit * dual.ceiling[i * (i + 1) / 2 + j]);
                  });
  return finite;
}

// Sets a = G q, and returns the Frobenius norm of G, whose entries are of the order of `unit`.
double multiply_and_measure(const double* g, const std::vector<double>& q, double unit,
                            std::vector<double>& a, int threads) {
  const int n = static_cast<int>(q.size());
  const double scale = 1 / unit;  // keeps the squares in range
  a.assign(n + 1, 0);             // the last adds up the squares
  parallel_sums(n, kBand, threads, a, [&](int begin, int end, double* part) {
    double squares = kUnderflow;
    for (int i = begin; i < end; ++i) {
      const double* row = g + static_cast<std::size_t>(i) * n;
      double sum = row[i] * q[i];
#pragma omp simd reduction(+ : sum, squares)
      for (int j = 0; j < i; ++j) {
        sum += row[j] * q[j];
        part[j] += row[j] * q[i];
        squares += 2 * (row[j] * scale) * (row[j] * scale);
      }
      part[i] += sum;
      squares += (row[i] * scale) * (row[i] * scale);
    }
    part[n] = squares;
  });
  const double norm = std::sqrt(a.back()) * unit;
  a.pop_back();
  return norm;
}

// B = lift lift' raises the least eigenvalues to the largest of them.
std::vector<double> lift_of(const DualBlock& dual) {
  std::vector<double> lift = dual.vectors;
  const std::size_t n = lift.size() / dual.values.size();
  for (std::size_t j = 0; j < dual.values.size(); ++j)
    for (std::size_t i = 0; i < n; ++i)
      lift[j * n + i] *= std::sqrt(positive(dual.values.back() - dual.values[j]));
  return lift;
}

// If B >= 0 and G + B - tI >= 0 on the complement of q, then G's r least eigenvalues there add up to at
// least r t - tr B. Adding a q' + q a' changes nothing on the complement, and lets one Cholesky
// factorisation test the whole matrix. Without a fixed vector, q is 0.
std::optional<double> block_bound(const Problem& problem, const DualPoint& point, const BlockLayout& layout,
                                  int block, double wanted, int threads, const Control& control,
                                  Scratch<double>* factor) {
  const DualBlock& dual = point.blocks[block];
  const int n = problem.points.n, rank = layout.rank(block);
  const std::size_t stride = n;
  const double weight = std::accumulate(problem.points.w.begin(), problem.points.w.end(), 0.0);
  std::vector<double> root(n), q(n), a;
  for (int i = 0; i < n; ++i)
    q[i] = (root[i] = std::sqrt(problem.points.w[i])) / std::sqrt(weight) * layout.whole;
  Scratch<double> g(stride * n);
  if (!build_matrix(problem, point, layout, block, root, g.data(), threads, control)) return {};

  const int team = threads_for(1.0 * n * n, threads);
  const double norm = multiply_and_measure(g.data(), q, point.unit, a, team);
  const double along = std::inner_product(a.begin(), a.end(), q.begin(), 0.0);
  const std::vector<double> lift = lift_of(dual);
  const double lifted = std::inner_product(lift.begin(), lift.end(), lift.begin(), 0.0);
  double cliques = 0;
  for (int c = 0; c < dual.cuts.size(); ++c)
    if (dual.cuts[c].apex == Cut::kClique) cliques += dual.cuts.multipliers[c];
  const double rest = along - lifted * (1 + rounding(1.0 * n * rank + 4)) +
                      cliques * clique_floor(problem) * (1 - rounding(dual.cuts.size() + 8.0));
  const double t = (wanted - rest) / rank;

  for (int i = 0; i < n; ++i) a[i] = (along + t + norm + std::abs(t)) / 2 * q[i] - a[i];
  const double trace = parallel_sum(n, kBand, team, [&](int begin, int end) {
    gemm("NT", end, end - begin, rank, 1, lift.data(), n, &lift[begin], n, 1, &g[begin * stride], n);
    double sum = 0;
    for (int i = begin; i < end; ++i) {
      for (int j = 0; j <= i; ++j) g[i * stride + j] += a[i] * q[j] + q[i] * a[j];
      sum += g[i * stride + i] -= t;
    }
    return sum;
  });
  if (!std::isfinite(trace) || control.stopped() || !cholesky_succeeds(n, g.data(), threads, control))
    return {};
  if (factor) *factor = std::move(g);

  // A factorisation that succeeds is exact for a matrix within (n + 1) u tr of this one (Demmel; Rump).
  // The other term covers forming the matrix and q.
  const double error = rounding(n + 2.0) * (trace + 8 * (norm + std::abs(t))) + rounding(rank + 8.0) * lifted;
  const double bound = rest + rank * t - (rank + 1) * error - kUnderflow;
  return std::isfinite(bound) ? std::optional(bound) : std::nullopt;
}

MSSC_KERNEL void write_costs(const double* x, int d, double half, const double* blocks, const double* root,
                             int count, double* row) {
  for (int first = 0; first < count; first += kLanes) {
    double sums[kLanes] = {};
    for (int t = 0; t < d; ++t, blocks += kLanes)
      MSSC_LANES(j) sums[j] += (x[t] - blocks[j]) * (x[t] - blocks[j]);
    MSSC_LANES(j) sums[j] *= half * root[first + j];
    if (first + kLanes > count) return void(std::copy_n(sums, count - first, row + first));
    MSSC_LANES(j) row[first + j] = sums[j];
  }
}

}  // namespace

CostRows::CostRows(const Points& points)
    : points_(points),
      blocks_(static_cast<std::size_t>(padded(points.n)) * points.d),
      root_(padded(points.n)) {
  for (std::size_t i = 0; i < points.w.size(); ++i) {
    root_[i] = std::sqrt(points.w[i]);
    for (int t = 0; t < points.d; ++t)
      blocks_[(i / kLanes * points.d + t) * kLanes + i % kLanes] = points.x[i * points.d + t];
  }
}

void CostRows::write(int i, int count, double* row) const {
  write_costs(points_.row(i), points_.d, root_[i] / 2, blocks_.data(), root_.data(), count, row);
}

double priced_constant(const Problem& problem, const std::vector<double>& prices) {
  double sum = problem.outliers.correction(prices), size = std::abs(sum);
  for (double price : prices) {
    sum += price;
    size += std::abs(price);
  }
  return sum - rounding(prices.size() + 4.0) * size;
}

std::optional<double> safe_bound(const Problem& problem, const DualPoint& dual, double wanted, int threads,
                                 const Control& control, std::vector<Scratch<double>>* factors) {
  if (!dual.choice.suits(problem)) return {};
  const BlockLayout layout(problem, dual.choice);
  if (!is_valid(dual, problem, layout)) return {};
  if (factors) factors->resize(layout.size());
  double sum = priced_constant(problem, dual.rows.prices), size = std::abs(sum);
  for (int t = 0; t < layout.size(); ++t) {
    // The blocks share what is given up of the estimate.
    const double share = (dual.estimate - wanted) * layout.clusters[t] / problem.k;
    const double own = t + 1 < layout.size() ? dual.blocks[t].estimate - share : wanted - sum;
    const auto part =
        block_bound(problem, dual, layout, t, own, threads, control, factors ? &(*factors)[t] : nullptr);
    if (!part || dual.rows.prices.empty()) return part;
    sum += *part;
    size += std::abs(*part);
  }
  sum -= rounding(layout.size() + 2.0) * size;
  return std::isfinite(sum) ? std::optional(sum) : std::nullopt;
}

Evidence DualPoint::evidence(double wanted) && {
  Cuts& cuts = blocks[0].cuts;
  std::vector<float>& ceiling = blocks[0].ceiling;
  std::vector<int> counts{cuts.size()};
  for (const DualBlock& block : std::span(blocks).subspan(1)) {
    counts.push_back(block.cuts.size());
    cuts.append(block.cuts);
    ceiling.insert(ceiling.end(), block.ceiling.begin(), block.ceiling.end());
  }
  std::vector<int> sizes(cuts.size());
  for (int c = 0; c < cuts.size(); ++c) sizes[c] = static_cast<int>(cuts[c].members.size());
  Evidence result{"sdp"};
  if (blocks.size() == 1 && ceiling.size() > kHintedEntries) {
    result.arrays["lift"] = lift_of(blocks[0]);
    result.arrays["aim"] = std::vector<double>{wanted};
  }
  result.arrays["ceiling"] = std::move(ceiling);
  result.arrays["unit"] = std::vector<double>{unit};
  result.arrays["apexes"] = std::move(cuts.apexes);
  result.arrays["sizes"] = std::move(sizes);
  result.arrays["points"] = std::move(cuts.points);
  result.arrays["multipliers"] = std::move(cuts.multipliers);
  if (rows.prices.empty()) return result;
  result.arrays["blocks"] = std::move(choice.block_of);
  result.arrays["counts"] = std::move(counts);
  result.arrays["ignored"] = std::move(choice.ignored);
  result.arrays["prices"] = std::move(rows.prices);
  result.arrays["limits"] = std::move(rows.limits);
  return result;
}

}  // namespace mssc
