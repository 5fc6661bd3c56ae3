#include "model/problem.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"

namespace mssc {
namespace {

// A range of rows with sums of its own has at least so many values, and so many rows for each cluster.
constexpr int kRangeValues = 1 << 15, kRangeRowsPerCluster = 256;

struct Tally {
  void operator+=(const Tally& later) {
    if (later.heaviest > heaviest || size == 0) {
      heaviest = later.heaviest;
      anchor = later.anchor;
    }
    weight += later.weight;
    size += later.size;
  }

  double weight = 0, heaviest = 0;
  int size = 0, anchor = 0;
};

}  // namespace

Conflicts::Conflicts(int n, std::vector<Pair> pairs) : pairs_(std::move(pairs)) {
  if (empty()) return;
  for (auto& [a, b] : pairs_)
    if (a > b) std::swap(a, b);
  std::sort(pairs_.begin(), pairs_.end());
  pairs_.erase(std::unique(pairs_.begin(), pairs_.end()), pairs_.end());
  starts_.assign(n + 1, 0);
  for (auto [a, b] : pairs_)
    for (int i : {a, b}) ++starts_[i + 1];
  for (int i = 0; i < n; ++i)
    if (starts_[i + 1] > 0) points_.push_back(i);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  neighbours_.resize(2 * pairs_.size());
  std::vector<int> next = starts_;
  for (auto [a, b] : pairs_) {
    neighbours_[next[a]++] = b;
    neighbours_[next[b]++] = a;
  }
}

bool Conflicts::between(int a, int b) const {
  const auto others = of(a);
  return std::binary_search(others.begin(), others.end(), b);
}

bool Problem::allows(const Labels& labels) const {
  for (auto [a, b] : conflicts.pairs())
    if (labels[a] == labels[b] && labels[a] < k) return false;
  if (within(kCannotLinks)) return true;
  std::vector<int> sizes(k + 1);
  for (int label : labels) ++sizes[label];
  const std::vector<double> sums = limits.sums(labels, k);
  for (int c = 0; c < k; ++c)
    if (sizes[c] == 0 || !limits.admit(c, sums.data() + c * limits.count)) return false;
  return outliers.empty() ? sizes[k] == 0 : outliers.allow(labels, k);
}

Clustering Problem::evaluate(Labels labels, int threads) const {
  Clustering clustering = mssc::evaluate(points, std::move(labels), k, threads);
  clustering.cost += outliers.cost(clustering.labels, k);
  return clustering;
}

Moments::Moments(std::span<const double> x, std::span<const double> w, std::span<const int> labels, int k,
                 int threads)
    : weight(k), size(k) {
  const int n = static_cast<int>(w.size());
  const std::size_t d = x.size() / n;
  const int grain = static_cast<int>(
      std::min<double>(n, std::max(kRangeValues / (d + 1.0), 1.0 * kRangeRowsPerCluster * k)));
  const auto add_up = [&]<class T>(std::vector<T>& sums, const auto& add_row) {
    parallel_sums(n, grain, threads, sums, [&](int begin, int end, T* own) {
      for (int i = begin; i < end; ++i)
        if (labels[i] != k) add_row(i, labels[i], own);
    });
  };

  std::vector<Tally> tallies(k);
  add_up(tallies, [&](int i, int c, Tally* own) { own[c] += {w[i], w[i], 1, i}; });
  const auto origin_of = [&](int c) { return &x[tallies[c].anchor * d]; };
  centers.assign(k * d, 0);  // relative to the anchors, until the end
  const auto add_offset = [&](int i, int c, double* own) {
    const double share = w[i] / tallies[c].weight, *origin = origin_of(c);
    for (std::size_t t = 0; t < d; ++t) own[c * d + t] += share * (x[i * d + t] - origin[t]);
  };
  add_up(centers, add_offset);
  cost.assign(k, 0);
  const auto add_cost = [&](int i, int c, double* own) {
    const double* origin = origin_of(c);
    double sum = 0;
    for (std::size_t t = 0; t < d; ++t) {
      const double difference = (x[i * d + t] - origin[t]) - centers[c * d + t];
      sum += w[i] * difference * difference;
    }
    own[c] += sum;
  };
  add_up(cost, add_cost);
  for (int c = 0; c < k; ++c) {
    weight[c] = tallies[c].weight;
    size[c] = tallies[c].size;
    for (std::size_t t = 0; t < d; ++t) centers[c * d + t] += origin_of(c)[t];
  }
}

double Moments::total_cost() const { return std::accumulate(cost.begin(), cost.end(), 0.0); }

Clustering evaluate(const Points& points, Labels labels, int k, int threads) {
  Moments moments(points.x, points.w, labels, k, threads);
  const double cost = moments.total_cost();
  return {std::move(labels), std::move(moments.centers), cost};
}

int renumber(Labels& labels, int bound) {
  std::vector<int> number(bound, -1);
  int count = 0;
  for (int& label : labels) {
    if (number[label] < 0) number[label] = count++;
    label = number[label];
  }
  return count;
}

}  // namespace mssc
