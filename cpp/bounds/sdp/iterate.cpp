#include "bounds/sdp/iterate.h"

#include <numeric>

#include "bounds/sdp/safe_bound.h"
#include "bounds/sdp/tuning.h"

namespace mssc {
namespace {

template <class Real>
Iterate<Real> blank(const Points& points, bool whole, int width, double rho, int threads) {
  Iterate<Real> iterate;
  iterate.state = Symmetric<Real>(points.n, threads);
  iterate.reflected = Symmetric<Real>(points.n, threads);
  iterate.basis.reset(points.n, std::min(points.n + !whole, width));
  iterate.unit = iterate.rho = rho;
  const double total = std::accumulate(points.w.begin(), points.w.end(), 0.0);
  for (int i = 0; i < points.n && whole; ++i)
    iterate.basis[i][0] = static_cast<Real>(std::sqrt(points.w[i] / total));
  return iterate;
}

template <class Real>
void set_entry(Iterate<Real>& iterate, int i, int j, double primal, double dual) {
  iterate.state.set(i, j, static_cast<Real>(primal + dual));
  iterate.reflected.set(i, j, static_cast<Real>(primal - dual));
}

// The largest scatter of any cluster in one direction, by a few steps of the power method.
double largest_scatter(const Points& points, const Labels& labels, const Centers& centers, Random& random) {
  const int d = points.d;
  std::vector<double> direction(centers.size()), image(centers.size());
  for (double& value : direction) value = random.uniform() - 0.5;
  double largest = 0;
  for (int step = 0; step < 6; ++step) {
    std::fill(image.begin(), image.end(), 0);
    for (int i = 0; i < points.n; ++i) {
      const std::size_t first = static_cast<std::size_t>(labels[i]) * d;
      if (first == centers.size()) continue;
      double along = 0;
      for (int t = 0; t < d; ++t) along += (points.row(i)[t] - centers[first + t]) * direction[first + t];
      for (int t = 0; t < d; ++t)
        image[first + t] += points.w[i] * along * (points.row(i)[t] - centers[first + t]);
    }
    largest = 0;
    for (std::size_t first = 0; first < image.size(); first += d) {
      const double norm = std::sqrt(std::inner_product(&image[first], &image[first] + d, &image[first], 0.0));
      for (int t = 0; t < d; ++t) direction[first + t] = image[first + t] / (norm + kUnderflow);
      largest = std::max(largest, norm);
    }
  }
  return largest;
}

template <class Real>
Symmetric<Real> cost_matrix(const NodeTask& task, double unit) {
  const CostRows rows(task.problem().points);
  Symmetric<Real> cost(task.problem().points.n, task.threads);
  parallel_ranges(cost.n, kLanes, task.threads, [&](int begin, int end) {
    std::vector<double> row(padded(end));
    for (int i = begin; i < end && !task.control.stopped(); ++i) {
      rows.write(i, end, row.data());
      for (int first = 0; first < end; first += kLanes) {
        Real* entries = &cost.data[cost.index(i, first)];
        MSSC_LANES(j) entries[j] = static_cast<Real>(lesser(row[first + j] * (1 / unit), kForbidden));
      }
      for (int j = begin; j < i; ++j) cost.set(i, j, cost(i, j));
    }
  });
  return cost;
}

// For each unit of weight, the points' prices that would prove a clustering optimal if its clusters lay far
// apart, and each were worth `gain`. Padded.
std::vector<double> first_prices(const Problem& problem, const Labels& labels, const Moments& clusters,
                                 double gain) {
  const auto& [points, k, conflicts, limits, outliers] = problem;
  const auto price_in = [&](int i, int c) {
    return squared_distance(problem.points.row(i), &clusters.centers[c * problem.points.d],
                            problem.points.d) +
           gain / clusters.weight[c];
  };
  std::vector<double> price(padded(points.n)), worth(points.n);
  for (int i = 0; i < points.n; ++i) {
    price[i] = labels[i] < k ? price_in(i, labels[i]) : gain / points.w[i];
    for (int c = 0; c < k && labels[i] == k; ++c) price[i] = std::min(price[i], price_in(i, c));
    worth[i] = price[i] * points.w[i];
  }
  if (outliers.empty()) return price;
  const double rate = outliers.rate(worth);
  for (int i = 0; i < points.n; ++i) {
    if (outliers.standing[i] == Standing::kOut) price[i] = 0;
    if (outliers.standing[i] == Standing::kOpen)
      price[i] = std::min(price[i], (rate * outliers.rows[i] - outliers.fee[i]) / points.w[i]);
  }
  return price;
}

// A block's clusters of the incumbent, and the dual matrix that goes with the prices.
template <class Real>
Iterate<Real> block_at_incumbent(NodeTask& task, const BlockLayout& layout, int block,
                                 const Moments& clusters, const std::vector<double>& price,
                                 const Symmetric<Real>& cost, double rho) {
  const Points& points = task.problem().points;
  const int n = points.n, k = task.problem().k, wanted = layout.rank(block);
  const double upper = task.upper();
  Labels labels = labels_in_block(task.incumbent_labels(), layout, block);
  auto iterate = blank<Real>(points, layout.whole, wanted + 6, rho, task.threads);
  std::vector<int> column(k + 1);  // of each cluster in the basis. The fixed vector stands for the first
  for (int c = 0, next = !layout.whole; c < k; ++c)
    if (layout.choice.block_of[c] == block) column[c] = next++;

  std::vector<double> root(padded(n)), inverse(root), height(root);
  for (int i = 0; i < n; ++i) {
    const int c = labels[i];
    root[i] = std::sqrt(points.w[i]);
    inverse[i] = 1 / root[i];
    height[i] = c < k ? root[i] / std::sqrt(clusters.weight[c]) : 0;
    for (int j = 1; j < iterate.basis.columns; ++j)
      iterate.basis[i][j] = static_cast<Real>(j > wanted       ? (task.random.uniform() - 0.5) / std::sqrt(n)
                                              : j == column[c] ? height[i]
                                                               : 0);
  }
  labels.resize(padded(n));
  // A fixed vector takes care of the prices. Otherwise they are part of the dual matrix.
  const double step = 1 / rho, price_step = layout.whole ? 0 : step;
  for_tile_rows(cost, task.threads, [&](int i, int first, std::size_t index) {
    const int own = labels[i] < k ? labels[i] : -1;
    MSSC_LANES(lane) {
      const int j = first + lane;
      const bool together = own == labels[j];
      const double cap = 2 * upper * (root[i] * inverse[j] + root[j] * inverse[i]);
      const double prices = root[i] * root[j] * (price[i] + price[j]) / 2;
      const double primal = together ? height[i] * height[j] : 0;
      const double dual =
          lesser<double>(cost.data[index + lane], step * (together ? cap : lesser(cap, prices))) -
          price_step * prices;
      iterate.state.data[index + lane] = static_cast<Real>(primal + dual);
      iterate.reflected.data[index + lane] = static_cast<Real>(primal - dual);
    }
  });
  return iterate;
}

template <class Real>
Start<Real> start_at_incumbent(NodeTask& task, const BlockLayout& layout) {
  const Problem& problem = task.problem();
  const Points& points = problem.points;
  const double upper = task.upper();
  const Labels labels = task.incumbent_labels();
  const Moments clusters(points.x, points.w, labels, problem.k);
  // What one more cluster would gain sets the scale of the dual matrix's spectrum.
  const double gain = std::clamp(largest_scatter(points, labels, clusters.centers, task.random),
                                 1e-3 * upper / problem.k, upper);
  const double rho = sdp::kFirstPenalty * gain;
  const std::vector<double> price = first_prices(problem, labels, clusters, gain);
  Start<Real> start{{}, {}, cost_matrix<Real>(task, rho)};
  for (int t = 0; t < layout.size(); ++t)
    start.blocks.push_back(block_at_incumbent(task, layout, t, clusters, price, start.cost, rho));
  if (problem.within(kCannotLinks)) return start;
  for (int i = 0; i < points.n; ++i) start.multipliers.prices.push_back(price[i] * points.w[i]);
  start.multipliers.limits.resize(layout.size() * layout.limits.loads.size());
  return start;
}

// Carries a parent's iterate to a child in which its point i has become point groups[i].
template <class Real>
Iterate<Real> inherit(const Iterate<Real>& parent, const Points& before, const Points& points, bool whole,
                      const Labels& groups) {
  auto iterate = blank<Real>(points, whole, parent.basis.columns, parent.rho, 1);
  iterate.unit = parent.unit;
  iterate.cuts = merge_cuts(parent.cuts, groups);
  // Merging lowers all of a point's distances by its group's variance. The dual matrix follows suit, unless
  // the prices do.
  std::vector<std::vector<int>> members(points.n);
  std::vector<double> share(before.n), variance(points.n), root(points.n);
  for (int i = 0; i < before.n; ++i) {
    const int g = groups[i];
    members[g].push_back(i);
    root[g] = std::sqrt(points.w[g]);
    share[i] = std::sqrt(before.w[i] / points.w[g]);
    variance[g] += share[i] * share[i] * squared_distance(before.row(i), points.row(g), points.d);
    for (int j = 1; j < iterate.basis.columns; ++j)
      iterate.basis[g][j] += static_cast<Real>(share[i] * parent.basis[i][j]);
  }
  for (int g = 0; g < points.n; ++g)
    for (int h = 0; h <= g; ++h) {
      double state = 0, reflected = 0;
      for (int i : members[g])
        for (int j : members[h]) {
          state += share[i] * share[j] * parent.state(i, j);
          reflected += share[i] * share[j] * parent.reflected(i, j);
        }
      const double lowered = whole ? root[g] * root[h] * (variance[g] + variance[h]) / (2 * parent.rho) : 0;
      set_entry(iterate, g, h, (state + reflected) / 2, (state - reflected) / 2 - lowered);
    }
  return iterate;
}

template <class Real>
Start<Real> start_at_parent(NodeTask& task, const BlockLayout& layout, const SdpWarmStart<Real>& parent) {
  const Points &points = task.problem().points, &before = parent.points;
  const Labels groups = task.inherited_groups();
  Start<Real> start{{}, {}, cost_matrix<Real>(task, parent.blocks[0].unit)};
  for (const Iterate<Real>& block : parent.blocks)
    start.blocks.push_back(inherit(block, before, points, layout.whole, groups));
  if (task.problem().within(kCannotLinks)) return start;
  const auto& [prices, limits] = parent.multipliers;
  start.multipliers.prices.resize(points.n);
  start.multipliers.limits.resize(limits.size() / before.n * points.n);
  for (int i = 0; i < before.n; ++i)
    start.multipliers.prices[groups[i]] +=
        prices[i] - before.w[i] * squared_distance(before.row(i), points.row(groups[i]), points.d);
  for (std::size_t e = 0; e < limits.size(); ++e)
    start.multipliers.limits[e / before.n * points.n + groups[e % before.n]] += limits[e];
  return start;
}

}  // namespace

Labels labels_in_block(Labels labels, const BlockLayout& layout, int block) {
  const int k = static_cast<int>(layout.choice.block_of.size());
  for (int& label : labels)
    if (label < k && layout.choice.block_of[label] != block) label = k;
  return labels;
}

template <class Real>
Start<Real> start_node(NodeTask& task, const BlockLayout& layout) {
  const auto* parent = dynamic_cast<const SdpWarmStart<Real>*>(task.warm);
  Start<Real> start =
      parent ? start_at_parent(task, layout, *parent) : start_at_incumbent<Real>(task, layout);
  for (auto [a, b] : task.problem().conflicts.pairs()) start.cost.set(b, a, static_cast<Real>(kForbidden));
  return start;
}

template Start<float> start_node(NodeTask&, const BlockLayout&);
template Start<double> start_node(NodeTask&, const BlockLayout&);

}  // namespace mssc
