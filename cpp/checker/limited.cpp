// The greatest gain under limits. A cluster with its mean in a box costs no less than it would around a point
// p, if each squared distance is lowered by the *boost*: the squared distance from p to the box's farthest
// corner. So with any multipliers m it gains at most
//
//   sum_limits most(m) + sum_groups max(0, price - m . loads - weight (|y - p|^2 - boost)).
#include <utility>

#include "checker/checks.h"
#include "checker/table.h"
#include "checker/tuning.h"
#include "checker/walk.h"

namespace mssc::checker {
namespace {

// The leaves in preorder. Each has a row: p, the boost, and the multipliers.
struct Leaves {
  Leaves(const BoxTree& tree, int dimensions, const Limits& limits)
      : r(dimensions), loads(static_cast<int>(limits.ranges.size() / 2)) {
    const std::size_t count = tree.leaves(tree.root());
    require(limits.shifts.size() == count * r && limits.multipliers.size() == count * loads,
            "it needs shifts and load_prices for each leaf");
    require_within(limits.shifts, -kLargestMultiplier, kLargestMultiplier);
    require_within(limits.multipliers, -kLargestMultiplier, kLargestMultiplier);
    numbers.reserve(count * width());
    for (std::vector<Cell> waiting{tree.root()}; !waiting.empty();) {
      Cell cell = std::move(waiting.back());
      waiting.pop_back();
      while (tree.leaves(cell) > 1) waiting.push_back(tree.split(cell));
      const std::size_t leaf = cell.first_leaf;
      double boost = 0;
      for (int t = 0; t < r; ++t) {
        const double p = cell.middle(t) + limits.shifts[leaf * r + t];
        const double reach = greater(p - cell.low(t), cell.high(t) - p);
        numbers.push_back(p);
        boost += reach * reach;
      }
      numbers.push_back(boost);
      for (double multiplier : limits.multipliers.subspan(leaf * loads, loads)) numbers.push_back(multiplier);
    }
  }

  int width() const { return r + 1 + loads; }
  const double* row(std::size_t leaf) const { return &numbers[leaf * width()]; }

  int r, loads;
  std::vector<double> numbers;
};

// Gives each term at least its positive part in any leaf whose row lies between `low` and `high`. An entry of
// the table has its loads after its weight. Returns the sum, and counts those that are not zero.
MSSC_KERNEL double bound_terms(const Table& terms, const Leaves& leaves, const double* low,
                               const double* high, double* __restrict values, int& positives) {
  const int r = leaves.r;
  const double error = error_of(2 * leaves.width() + 16), boost = high[r];
  double sum[kLanes] = {}, count[kLanes] = {};
  for (int b = 0; b < terms.blocks(); ++b, values += kLanes) {
    const double* row = terms.block(b);
    double distance[kLanes] = {}, value[kLanes], size[kLanes];
    for (int t = 0; t < r; ++t, row += kLanes) MSSC_LANES(i) {
        const double gap = row[i] - lesser(greater(row[i], low[t]), high[t]);
        distance[i] += gap * gap;
      }
    MSSC_LANES(i) {
      value[i] = row[i] - row[kLanes + i] * (distance[i] - boost);
      size[i] = std::abs(row[i]) + row[kLanes + i] * (distance[i] + boost);
    }
    row += 2 * kLanes;
    for (int t = r + 1; t < leaves.width(); ++t, row += kLanes) MSSC_LANES(i) {
        const double charge = lesser(low[t] * row[i], high[t] * row[i]);
        value[i] -= charge;
        size[i] += std::abs(charge);
      }
    MSSC_LANES(i) {
      sum[i] += values[i] = positive(value[i] + error * size[i]);
      count[i] += values[i] > 0 ? 1 : 0;
    }
  }
  positives = static_cast<int>(lane_sum(count));
  return lane_sum(sum);
}

// The groups as a table. An absent one is all zeros, and so adds nothing.
Table tabulate(const Terms& terms, const Limits& limits, const std::vector<int>& groups) {
  const std::size_t m = terms.weights.size();
  const int loads = static_cast<int>(limits.ranges.size() / 2), width = terms.r + 2 + loads;
  std::vector<bool> absent(m);
  for (int group : limits.absent) absent[group] = true;
  Table table(width, static_cast<int>(groups.size()));
  for (int j = 0; j < table.size(); ++j) {
    table.put(j, 0, terms, groups[j]);
    for (int t = 0; t < loads; ++t) table.at(j, terms.r + 2 + t) = limits.loads[t * m + groups[j]];
    for (int t = 0; t < width && absent[groups[j]]; ++t) table.at(j, t) = 0;
  }
  return table;
}

// The state is the terms without conflicts that some leaf below may find positive.
class Visitor {
 public:
  Visitor(const BoxTree& tree, const Leaves& leaves, const Terms& terms, const Limits& limits)
      : tree_(tree),
        leaves_(leaves),
        ranges_(limits.ranges),
        error_(error_of(2.0 * (terms.weights.size() / kLanes + terms.conflicts.size() + leaves.loads) + 32)),
        linked_(terms.conflicts),
        linked_terms_(tabulate(terms, limits, linked_.groups())) {}

  std::shared_ptr<const Table> narrow(const Cell& cell, const Table& terms) {
    const int count = tree_.leaves(cell), width = leaves_.width();
    // In a lopsided tree, a pass over the leaves for each box would take quadratic time.
    if (count < tuning::kFewestLeaves || cell.depth > tuning::kDeepest) return nullptr;
    const double* row = leaves_.row(cell.first_leaf);
    low_.assign(row, row + width);
    high_ = low_;
    for (int leaf = 0; leaf < count; ++leaf, row += width)
      for (int t = 0; t < width; ++t) {
        low_[t] = lesser(low_[t], row[t]);
        high_[t] = greater(high_[t], row[t]);
      }
    evaluate(terms, low_.data(), high_.data());
    if (blocks_for(positives_) >= tuning::kKeptShare * terms.blocks()) return nullptr;
    return std::make_shared<const Table>(terms.marked(values_.data(), positives_));
  }

  double bound(const Cell& cell, const Table& terms, double) {
    const double* row = leaves_.row(cell.first_leaf);
    double gain = evaluate(terms, row, row);
    gain += evaluate(linked_terms_, row, row);
    gain *= 1 + error_;
    for (int end : cell.barred) gain -= std::exchange(values_[linked_.position(end)], 0);
    gain -= linked_.forgone(values_.data());
    for (int t = 0; t < leaves_.loads; ++t) {
      const double multiplier = row[leaves_.r + 1 + t];
      if (multiplier == 0) continue;
      const double most = multiplier * ranges_[2 * t + (multiplier > 0)];
      if (!std::isfinite(most)) return kInfinity;
      gain += most + error_ * std::abs(most);
    }
    return gain + tree_.rent(cell);
  }

 private:
  double evaluate(const Table& terms, const double* low, const double* high) {
    values_.resize(std::max<std::size_t>(values_.size(), padded(terms.size())));
    return bound_terms(terms, leaves_, low, high, values_.data(), positives_);
  }

  const BoxTree& tree_;
  const Leaves& leaves_;
  std::span<const double> ranges_;
  double error_;
  Linked linked_;
  Table linked_terms_;
  std::vector<double> low_, high_;
  Scratch<double> values_;
  int positives_ = 0;
};

}  // namespace

double greatest_gain(const Terms& terms, const Boxes& boxes, const Limits& limits, int threads,
                     const Control& control) {
  const BoxTree tree(terms, boxes);
  const int m = static_cast<int>(terms.weights.size());
  require(limits.ranges.size() % 2 == 0 && limits.loads.size() == limits.ranges.size() / 2 * m,
          "it needs a range and loads for each limit");
  require_groups(limits.absent, m);
  require_within(limits.loads, -kLargestDatum, kLargestDatum);
  for (double end : limits.ranges)
    require(std::isinf(end) || std::abs(end) <= kLargestDatum, "its numbers are out of range");
  const Leaves leaves(tree, terms.r, limits);

  std::vector<bool> linked(m);
  for (int group : terms.conflicts) linked[group] = true;
  std::vector<int> singles;
  for (int group = 0; group < m; ++group)
    if (!linked[group]) singles.push_back(group);
  const Visitor visitor(tree, leaves, terms, limits);
  return greatest_leaf(tree, tabulate(terms, limits, singles), visitor, threads, control);
}

}  // namespace mssc::checker
