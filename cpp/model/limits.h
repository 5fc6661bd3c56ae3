// Size, capacity and fairness are all one thing: a range for the sum of some load over a cluster.
#pragma once

#include <span>
#include <vector>

#include "base/rounding.h"

namespace mssc {

struct Range {
  double low, high;  // either may be infinite

  // The most that `price` times a sum in this range can be.
  double most(double price) const { return price > 0 ? price * high : price < 0 ? price * low : 0; }
  bool holds(double sum) const { return low <= sum && sum <= high; }
  auto operator<=>(const Range&) const = default;
};

// Loads and ranges are whole numbers, and no sum of loads passes 2^53, so every test is exact.
struct Limits {
  bool empty() const { return count == 0; }
  const double* load(int point) const { return loads.data() + static_cast<std::size_t>(point) * count; }
  std::span<const Range> of(int cluster) const {
    return std::span(ranges).subspan(static_cast<std::size_t>(cluster) * count, count);
  }

  // Whether a cluster may have these `count` sums.
  bool admit(int cluster, const double* sums) const;

  // k x count. Points with the label k are left out.
  std::vector<double> sums(std::span<const int> labels, int k) const;

  // Clusters with equal ranges are of one kind, and can trade numbers. Each kind lists its clusters, and the
  // kinds come in the order of their first ones. Without limits there is one.
  std::vector<std::vector<int>> kinds(int k) const;

  // Renumbers the clusters so that each meets its limits. False, with no change, if no numbering does.
  bool arrange(std::vector<int>& labels, int k) const;

  // Renumbers the clusters of each kind in order of first appearance.
  void order_by_appearance(std::vector<int>& labels, int k) const;

  int count = 0;
  std::vector<double> loads = {};  // n x count
  std::vector<Range> ranges = {};  // k x count
};

}  // namespace mssc
