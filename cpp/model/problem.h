// Weighted points, the constraints on them, and what a clustering costs.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/rounding.h"
#include "base/simd.h"
#include "model/limits.h"
#include "model/outliers.h"

namespace mssc {

struct Pair {
  int a, b;
  auto operator<=>(const Pair&) const = default;
};

using Labels = std::vector<int>;
using Centers = std::vector<double>;  // one row for each cluster

struct Points {
  int n = 0, d = 0;
  std::vector<double> x;        // n x d, row-major
  std::vector<double> w;        // positive
  std::vector<int> order = {};  // if not empty, a k-d tree order, which then need not be found again

  const double* row(int i) const { return x.data() + static_cast<std::size_t>(i) * d; }
  double* row(int i) { return x.data() + static_cast<std::size_t>(i) * d; }
};

MSSC_INLINE double squared_distance(const double* a, const double* b, int d) {
  double sum = 0;
  if (d < 8) {
    for (int t = 0; t < d; ++t) sum += (a[t] - b[t]) * (a[t] - b[t]);
  } else {
#pragma omp simd reduction(+ : sum)
    for (int t = 0; t < d; ++t) sum += (a[t] - b[t]) * (a[t] - b[t]);
  }
  return sum;
}

// The cannot-links as a graph.
class Conflicts {
 public:
  Conflicts() = default;
  Conflicts(int n, std::vector<Pair> pairs);

  bool empty() const { return pairs_.empty(); }
  const std::vector<Pair>& pairs() const { return pairs_; }   // sorted and distinct, with a < b
  const std::vector<int>& points() const { return points_; }  // those that have a cannot-link, sorted
  std::span<const int> of(int i) const {
    if (empty()) return {};
    return {neighbours_.data() + starts_[i], neighbours_.data() + starts_[i + 1]};
  }
  bool between(int a, int b) const;

 private:
  std::vector<Pair> pairs_;
  std::vector<int> points_, starts_, neighbours_;
};

// The kinds of side condition, as bits. Each bound and each reduction lists the kinds that it supports, so
// a new kind switches off everything that has not been checked against it.
using Conditions = unsigned;
constexpr Conditions kCannotLinks = 1, kLimits = 2, kOutliers = 4;

struct Clustering {
  Labels labels;  // k for a point that is left out
  Centers centers;
  double cost = kInfinity;
};

// Points to cluster, and the side conditions on them. Must-links are none: they make points of groups.
struct Problem {
  Conditions conditions() const {
    return !conflicts.empty() * kCannotLinks | !limits.empty() * kLimits | !outliers.empty() * kOutliers;
  }
  bool within(Conditions supported) const { return (conditions() & ~supported) == 0; }

  // The one test of feasibility: whether the labels meet every side condition. Under limits or outliers, no
  // cluster may be empty either. Two points that are left out break no cannot-link.
  bool allows(const Labels& labels) const;

  // With what the outliers cost.
  Clustering evaluate(Labels labels, int threads = 1) const;

  Points points;
  int k = 0;
  Conflicts conflicts;
  Limits limits = {};
  Outliers outliers = {};
};

// The weight, mean and cost of each cluster. Sums run over differences from its heaviest point, so
// offsets and outliers cost no accuracy, and equal points cost exactly 0. The label k is in no cluster.
struct Moments {
  Moments(std::span<const double> x, std::span<const double> w, std::span<const int> labels, int k,
          int threads = 1);
  double total_cost() const;

  std::vector<double> weight, cost;
  std::vector<int> size;
  Centers centers;
};

Clustering evaluate(const Points& points, Labels labels, int k, int threads = 1);

// Renumbers labels in order of first appearance, and returns how many there are.
int renumber(Labels& labels, int bound);

}  // namespace mssc
