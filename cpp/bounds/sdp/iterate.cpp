#include "bounds/sdp/iterate.h"

#include <numeric>

#include "bounds/sdp/safe_bound.h"
#include "bounds/sdp/tuning.h"

namespace mssc {
namespace {

template <class Real>
Iterate<Real> blank(const Points& points, int width, double rho) {
  Iterate<Real> iterate;
  iterate.state = iterate.reflected = Symmetric<Real>(points.n);
  iterate.basis.reset(points.n, std::min(points.n, width));
  iterate.unit = iterate.rho = rho;
  iterate.points = points;
  const double total = std::accumulate(points.w.begin(), points.w.end(), 0.0);
  for (int i = 0; i < points.n; ++i) iterate.basis[i][0] = static_cast<Real>(std::sqrt(points.w[i] / total));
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
  Symmetric<Real> cost(task.problem().points.n);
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

// Starts at the incumbent, with the dual matrix that would prove it optimal if its clusters lay far apart.
template <class Real>
Start<Real> start_at_incumbent(NodeTask& task) {
  const Points& points = task.problem().points;
  const int n = points.n, k = task.problem().k;
  const double upper = task.upper();
  Labels labels = task.incumbent_labels();
  const Moments clusters(points.x, points.w, labels, k);
  // What one more cluster would gain sets the scale of the dual matrix's spectrum.
  const double gain =
      std::clamp(largest_scatter(points, labels, clusters.centers, task.random), 1e-3 * upper / k, upper);
  auto iterate = blank<Real>(points, k + 5, sdp::kFirstPenalty * gain);

  std::vector<double> root(padded(n)), inverse(root), price(root), height(root);
  for (int i = 0; i < n; ++i) {
    const int c = labels[i];
    root[i] = std::sqrt(points.w[i]);
    inverse[i] = 1 / root[i];
    height[i] = root[i] / std::sqrt(clusters.weight[c]);
    price[i] = squared_distance(points.row(i), &clusters.centers[c * points.d], points.d) +
               gain / clusters.weight[c];
    for (int j = 1; j < iterate.basis.columns; ++j)
      iterate.basis[i][j] = static_cast<Real>(j >= k   ? (task.random.uniform() - 0.5) / std::sqrt(n)
                                              : j == c ? height[i]
                                                       : 0);
  }
  labels.resize(padded(n));
  Symmetric<Real> cost = cost_matrix<Real>(task, iterate.unit);
  const double step = 1 / iterate.rho;
  for_tile_rows(cost, task.threads, [&](int i, int first, std::size_t index) {
    MSSC_LANES(lane) {
      const int j = first + lane;
      const bool together = labels[i] == labels[j];
      const double cap = 2 * upper * (root[i] * inverse[j] + root[j] * inverse[i]);
      const double prices = root[i] * root[j] * (price[i] + price[j]) / 2;
      const double primal = together ? height[i] * height[j] : 0;
      const double dual =
          lesser<double>(cost.data[index + lane], step * (together ? cap : lesser(cap, prices)));
      iterate.state.data[index + lane] = static_cast<Real>(primal + dual);
      iterate.reflected.data[index + lane] = static_cast<Real>(primal - dual);
    }
  });
  return {std::move(iterate), std::move(cost)};
}

// Carries a parent's iterate to a child in which its point i has become point groups[i].
template <class Real>
Iterate<Real> inherit(const Iterate<Real>& parent, const Problem& problem, const Labels& groups) {
  const Points &points = problem.points, &before = parent.points;
  auto iterate = blank<Real>(points, parent.basis.columns, parent.rho);
  iterate.unit = parent.unit;
  iterate.cuts = merge_cuts(parent.cuts, groups);
  // Merging lowers all of a point's distances by its group's variance; the dual matrix follows suit.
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
      const double lowered = root[g] * root[h] * (variance[g] + variance[h]) / (2 * parent.rho);
      set_entry(iterate, g, h, (state + reflected) / 2, (state - reflected) / 2 - lowered);
    }
  return iterate;
}

}  // namespace

template <class Real>
Start<Real> start_node(NodeTask& task) {
  const auto* parent = dynamic_cast<const Iterate<Real>*>(task.warm);
  Start<Real> start = parent ? Start<Real>{inherit(*parent, task.problem(), task.inherited_groups()),
                                           cost_matrix<Real>(task, parent->unit)}
                             : start_at_incumbent<Real>(task);
  for (auto [a, b] : task.problem().conflicts.pairs()) start.cost.set(b, a, static_cast<Real>(kForbidden));
  return start;
}

template Start<float> start_node(NodeTask&);
template Start<double> start_node(NodeTask&);

}  // namespace mssc
