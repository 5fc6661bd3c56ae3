#include "model/problem.h"

#include <algorithm>
#include <numeric>

namespace mssc {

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

Clustering Problem::evaluate(Labels labels) const {
  Clustering clustering = mssc::evaluate(points, std::move(labels), k);
  clustering.cost += outliers.cost(clustering.labels, k);
  return clustering;
}

Moments::Moments(std::span<const double> x, std::span<const double> w, std::span<const int> labels, int k)
    : weight(k), cost(k), size(k) {
  const std::size_t n = w.size(), d = x.size() / n;
  std::vector<std::size_t> anchor(k);
  for (std::size_t i = 0; i < n; ++i) {
    const int c = labels[i];
    if (c == k) continue;
    if (size[c]++ == 0 || w[i] > w[anchor[c]]) anchor[c] = i;
    weight[c] += w[i];
  }
  centers.assign(k * d, 0);  // relative to the anchors, until the end
  for (std::size_t i = 0; i < n; ++i) {
    const int c = labels[i];
    if (c == k) continue;
    const double share = w[i] / weight[c], *origin = &x[anchor[c] * d];
    for (std::size_t t = 0; t < d; ++t) centers[c * d + t] += share * (x[i * d + t] - origin[t]);
  }
  for (std::size_t i = 0; i < n; ++i) {
    const int c = labels[i];
    if (c == k) continue;
    const double* origin = &x[anchor[c] * d];
    double sum = 0;
    for (std::size_t t = 0; t < d; ++t) {
      const double difference = (x[i * d + t] - origin[t]) - centers[c * d + t];
      sum += w[i] * difference * difference;
    }
    cost[c] += sum;
  }
  for (int c = 0; c < k; ++c)
    for (std::size_t t = 0; t < d; ++t) centers[c * d + t] += x[anchor[c] * d + t];
}

double Moments::total_cost() const { return std::accumulate(cost.begin(), cost.end(), 0.0); }

Clustering evaluate(const Points& points, Labels labels, int k) {
  Moments moments(points.x, points.w, labels, k);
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
