// Rows that a clustering leaves out. Their points get the label k, and cost and load no cluster anything.
#pragma once

#include <span>
#include <vector>

#include "base/rounding.h"

namespace mssc {

// What a node's decisions have made of a point.
enum class Standing : char { kOpen, kKept, kOut };

// Either exactly `count` rows of the open points are left out or, in a subset, any number at `price` each.
struct Outliers {
  bool empty() const { return standing.empty(); }
  bool priced() const { return price > 0; }

  bool allow(std::span<const int> labels, int k) const;

  // What the labels cost beyond their clusters' scatter: fees and prices.
  double cost(std::span<const int> labels, int k) const;

  // The rate for each row at which leaving out starts to pay, if point i is worth values[i] when it is kept.
  // With a count, it is that of the last open point that the count reaches. Infinite if the count is 0.
  double rate(std::span<const double> values) const;

  // Trusted. A bound that is the sum of `values` over the kept points, plus anything else, is at least their
  // sum over all points plus this. It includes `cost`, and is safe under rounding. 0 without outliers.
  double correction(std::span<const double> values) const;

  int count = 0;
  double price = 0;
  std::vector<Standing> standing = {};
  std::vector<double> rows = {};  // that each point stands for; whole numbers, unless they are priced
  std::vector<double> fee = {};  // that an open point pays if it is kept: the scatter of its must-linked rows
};

}  // namespace mssc
