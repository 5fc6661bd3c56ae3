#include "sparse/rows.h"

#include <algorithm>
#include <numeric>

namespace mssc::sparse {
namespace {

MSSC_KERNEL void combine(const int* columns, const double* values, std::int64_t count, const double* table,
                         int stride, double* product) {
  for (int first = 0; first < stride; first += kLanes) {
    double sums[kLanes] = {};
    for (std::int64_t e = 0; e < count; ++e) {
      const double* line = table + static_cast<std::size_t>(columns[e]) * stride + first;
      const double value = values[e];
      MSSC_LANES(j) sums[j] += value * line[j];
    }
    MSSC_LANES(j) product[first + j] = sums[j];
  }
}

// Finds the means of clusters, each in a time that depends only on its entries.
class Averager {
 public:
  explicit Averager(const Rows& rows) : rows_(rows), columns_(rows.x.width) {}

  // Calls visit(column, mean) for each column that the members use.
  template <class Visit>
  void run(const std::vector<int>& members, const Visit& visit) {
    double weight = 0;
    for (int i : members) weight += rows_.w[i];
    std::vector<int> used;
    for (int i : members)
      rows_.x.each(i, [&](int t, double value) {
        if (columns_[t].filled++ == 0) used.push_back(t);
        columns_[t].mean += rows_.w[i] / weight * value;
      });
    // A second pass makes the mean of equal values exact. A column with a zero has no such mean.
    for (int i : members)
      rows_.x.each(i, [&](int t, double value) {
        Column& column = columns_[t];
        if (column.filled == members.size()) column.missed += rows_.w[i] / weight * (value - column.mean);
      });
    for (int t : used) {
      visit(t, columns_[t].mean + columns_[t].missed);
      columns_[t] = {};
    }
  }

 private:
  struct Column {
    double mean = 0;
    double missed = 0;
    std::size_t filled = 0;
  };

  const Rows& rows_;
  std::vector<Column> columns_;
};

}  // namespace

double Matrix::dot(int row, const std::vector<double>& dense) const {
  double sum = 0;
  each(row, [&](int t, double entry) { sum += entry * dense[t]; });
  return sum;
}

double Matrix::square(int row) const {
  double sum = 0;
  each(row, [&](int, double entry) { sum += entry * entry; });
  return sum;
}

Matrix Matrix::transposed() const {
  Matrix result{height(), std::vector<std::int64_t>(width + 1), std::vector<int>(column.size()),
                std::vector<double>(value.size())};
  for (int t : column) ++result.start[t + 1];
  std::partial_sum(result.start.begin(), result.start.end(), result.start.begin());
  std::vector<std::int64_t> next = result.start;
  for (int i = 0; i < height(); ++i)
    each(i, [&](int t, double entry) {
      result.column[next[t]] = i;
      result.value[next[t]++] = entry;
    });
  return result;
}

void Matrix::multiply(int row, const double* table, int stride, double* product) const {
  const std::int64_t first = start[row];
  combine(column.data() + first, value.data() + first, start[row + 1] - first, table, stride, product);
}

Rows::Rows(Matrix matrix, std::vector<double> weights)
    : x(std::move(matrix)), w(std::move(weights)), squares(w.size()), n(x.height()) {
  for (int i = 0; i < n; ++i) squares[i] = x.square(i);
}

// Knuth's two-sum.
void Center::LongSum::add(double term) {
  const double sum = high + term;
  const double part = sum - high;
  low += (high - (sum - part)) + (term - part);
  high = sum;
}

void Center::set(int column, double value) {
  if (value == 0) return;
  values_[column] = value;
  squares_[column] = value * value;
  nonzeros_.push_back(column);
  total_.add(squares_[column]);
}

void Center::clear() {
  for (int t : nonzeros_) {
    values_[t] = 0;
    squares_[t] = 0;
  }
  nonzeros_.clear();
  total_ = {};
}

double Center::distance(const Matrix& x, int row) const {
  double stored = 0;
  LongSum elsewhere = total_;
  std::size_t left = nonzeros_.size();
  x.each(row, [&](int t, double value) {
    stored += (value - values_[t]) * (value - values_[t]);
    elsewhere.add(-squares_[t]);
    left -= values_[t] != 0;
  });
  return left ? stored + positive(elsewhere.high + elsewhere.low) : stored;
}

double evaluate(const Rows& rows, const Labels& labels, int k, std::span<double> centers) {
  std::vector<std::vector<int>> members(k);
  for (int i = 0; i < rows.n; ++i) members[labels[i]].push_back(i);
  double cost = 0;
  Averager averager(rows);
  Center center(rows.x.width);
  for (int j = 0; j < k; ++j) {
    center.clear();
    averager.run(members[j], [&](int t, double mean) {
      center.set(t, mean);
      if (!centers.empty()) centers[static_cast<std::size_t>(j) * rows.x.width + t] = mean;
    });
    for (int i : members[j]) cost += rows.w[i] * center.distance(rows.x, i);
  }
  return cost;
}

}  // namespace mssc::sparse
