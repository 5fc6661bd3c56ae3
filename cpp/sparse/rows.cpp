#include "sparse/rows.h"

#include <algorithm>
#include <numeric>

namespace mssc::sparse {
namespace {

MSSC_CLONES void combine(const int* columns, const double* values, std::int64_t count, const double* table,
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

std::vector<double> mean_of(const Rows& rows, const std::vector<int>& members) {
  double weight = 0;
  for (int i : members) weight += rows.w[i];
  std::vector<double> mean(rows.x.width);
  for (int i : members) rows.x.each(i, [&](int t, double value) { mean[t] += rows.w[i] / weight * value; });

  // A second pass makes the mean of equal values exact. A column with a zero has no such mean.
  std::vector<double> missed(mean.size());
  std::vector<std::size_t> filled(mean.size());
  for (int i : members)
    rows.x.each(i, [&](int t, double value) {
      missed[t] += rows.w[i] / weight * (value - mean[t]);
      ++filled[t];
    });
  for (std::size_t t = 0; t < mean.size(); ++t)
    if (filled[t] == members.size()) mean[t] += missed[t];
  return mean;
}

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
void DistanceTo::LongSum::add(double term) {
  const double sum = high + term;
  const double part = sum - high;
  low += (high - (sum - part)) + (term - part);
  high = sum;
}

DistanceTo::DistanceTo(std::span<const double> point) : point_(point), squares_(point.size()) {
  std::ranges::transform(point, squares_.begin(), [](double value) { return value * value; });
  for (double square : squares_) total_.add(square);
  nonzeros_ = std::ranges::count_if(point, [](double value) { return value != 0; });
}

double DistanceTo::operator()(const Matrix& x, int row) const {
  double stored = 0;
  LongSum elsewhere = total_;
  std::int64_t left = nonzeros_;
  x.each(row, [&](int t, double value) {
    stored += (value - point_[t]) * (value - point_[t]);
    elsewhere.add(-squares_[t]);
    left -= point_[t] != 0;
  });
  return left ? stored + positive(elsewhere.high + elsewhere.low) : stored;
}

double evaluate(const Rows& rows, const Labels& labels, int k, std::span<double> centers) {
  std::vector<std::vector<int>> members(k);
  for (int i = 0; i < rows.n; ++i) members[labels[i]].push_back(i);
  double cost = 0;
  for (int j = 0; j < k; ++j) {
    const std::vector<double> mean = mean_of(rows, members[j]);
    const DistanceTo distance(mean);
    for (int i : members[j]) cost += rows.w[i] * distance(rows.x, i);
    if (!centers.empty()) std::ranges::copy(mean, centers.begin() + j * mean.size());
  }
  return cost;
}

}  // namespace mssc::sparse
