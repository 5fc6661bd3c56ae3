#include "heuristic/limited/bins.h"

#include <algorithm>
#include <numeric>

#include "heuristic/limited/tuning.h"

namespace mssc::limited {

Bins::Bins(const Problem& whole, bool is_divisible)
    : problem(whole),
      divisible(is_divisible),
      k(whole.k),
      count(k + !whole.outliers.empty()),
      columns(whole.limits.count),
      ranges_(whole.limits.ranges),
      leaves_out_(whole.outliers.priced() || whole.outliers.count > 0) {
  const int n = problem.points.n;
  ranges_.resize(static_cast<std::size_t>(count) * columns, {-kInfinity, kInfinity});
  if (problem.outliers.count > 0 && !problem.outliers.priced()) count_outliers();
  std::vector<Range> reach(columns, {0, 0});
  for (int i = 0; i < n; ++i)
    for (int r = 0; r < columns; ++r) (load(i)[r] < 0 ? reach[r].low : reach[r].high) += load(i)[r];
  for (int r = 0; r < columns; ++r) {
    unit.push_back(std::max(1.0, reach[r].high - reach[r].low) / n);
    for (int bin = 0; bin < count; ++bin) {
      Range& range = ranges_[bin * columns + r];
      range = {std::max(range.low, reach[r].low), std::min(range.high, reach[r].high)};
    }
  }
  is_flow_ = columns == 1 && reach[0].low == 0;
  mean_weight = std::accumulate(problem.points.w.begin(), problem.points.w.end(), 0.0) / n;
  if (columns > 0 && !is_flow_) find_types();
}

// A column that counts rows serves for the outliers too. Otherwise they get one.
void Bins::count_outliers() {
  const Outliers& outliers = problem.outliers;
  const int n = problem.points.n;
  const auto counts_rows = [&](int r) {
    for (int i = 0; i < n; ++i)
      if (load(i)[r] != outliers.rows[i]) return false;
    return true;
  };
  for (out_column = 0; out_column < columns && !counts_rows(out_column);) ++out_column;
  if (out_column == columns) {
    for (int i = 0; i < n; ++i) {
      own_loads_.insert(own_loads_.end(), problem.limits.load(i), problem.limits.load(i + 1));
      own_loads_.push_back(outliers.rows[i]);
    }
    for (int bin = count; bin > 0; --bin)
      ranges_.insert(ranges_.begin() + bin * columns, {-kInfinity, kInfinity});
    ++columns;
  }
  double rows = outliers.count;
  for (int i = 0; i < n; ++i)
    if (outliers.standing[i] == Standing::kOut) rows += outliers.rows[i];
  ranges_[k * columns + out_column] = {rows, rows};
}

void Bins::find_types() {
  for (int i = 0; i < problem.points.n; ++i) {
    const auto same = [&](int j) { return std::equal(load(i), load(i + 1), load(j)); };
    type_of.push_back(static_cast<int>(std::ranges::find_if(first_of_type, same) - first_of_type.begin()));
    if (type_of[i] == std::ssize(first_of_type)) first_of_type.push_back(i);
    if (std::ssize(first_of_type) <= tuning::kMostTypes) continue;
    type_of = {};
    first_of_type = {};
    return;
  }
}

}  // namespace mssc::limited
