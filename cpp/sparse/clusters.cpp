#include "sparse/clusters.h"

#include <algorithm>
#include <numeric>

#include "sparse/tuning.h"
#include "sparse/ward.h"

namespace mssc::sparse {
namespace {

constexpr double kStepsPerRow = 20;  // beside those for its entries

// The cluster that a row of this weight joins most cheaply, and what that costs for each unit of its weight.
MSSC_KERNEL std::pair<int, double> cheapest(int count, int own, double weight, double square,
                                            const double* weights, const double* squares,
                                            const double* products, double* prices) {
  double least = kInfinity;
#pragma omp simd reduction(min : least)
  for (int j = 0; j < count; ++j) {
    const double scaled = square * weights[j] - 2 * products[j] + squares[j] / weights[j];
    prices[j] = j == own ? kInfinity : scaled / (weights[j] + weight);
    least = lesser(least, prices[j]);
  }
  return {static_cast<int>(std::find(prices, prices + count, least) - prices), least};
}

}  // namespace

Clusters::Clusters(const Rows& rows, Labels labels, const Control& control)
    : rows_(rows), control_(control), labels_(std::move(labels)) {
  rebuild(std::ranges::max(labels_) + 1);
}

double Clusters::bytes(int rows, int width, int count) {
  const double stride = padded(count);
  return sizeof(double) * (width * (stride + 6) + stride * stride + 3.0 * rows);
}

double Clusters::pass_work(const Rows& rows, int count) {
  return (rows.x.entries() + kStepsPerRow * rows.n) * blocks_for(count);
}

void Clusters::rebuild(int count) {
  count_ = count;
  sizes_.assign(count, 0);
  for (int label : labels_) ++sizes_[label];
  if (control_.stopped()) return;  // for good, so nothing will read the sums
  stride_ = padded(count);
  sums_ = Aligned<double>();  // frees the old table first
  sums_.resize(static_cast<std::size_t>(rows_.x.width) * stride_);
  weights_.assign(count, 0);
  squares_.assign(count, 0);
  products_.resize(2 * stride_);  // the second half is room for prices
  for (int i = 0; i < rows_.n; ++i) shift(i, labels_[i], rows_.w[i]);
  for (std::size_t line = 0; line < sums_.size(); line += stride_)
    for (int j = 0; j < count; ++j) squares_[j] += sums_[line + j] * sums_[line + j];
  work_ += 2 * pass_work(rows_, 1) + static_cast<double>(sums_.size());
}

void Clusters::shift(int row, int cluster, double weight) {
  rows_.x.each(row, [&](int t, double value) {
    sums_[static_cast<std::size_t>(t) * stride_ + cluster] += weight * value;
  });
  weights_[cluster] += weight;
}

bool Clusters::stopped_at(int row) const { return row % kRowsBetweenPolls == 0 && control_.stopped(); }

double Clusters::distance(int row, int cluster, double product) const {
  const double weight = weights_[cluster];
  return positive(rows_.squares[row] + (squares_[cluster] / weight - 2 * product) / weight);
}

void Clusters::measure(int row, std::vector<double>& distances) const {
  distances.resize(stride_);
  rows_.x.multiply(row, sums_.data(), stride_, distances.data());
  for (int j = 0; j < count_; ++j) distances[j] = distance(row, j, distances[j]);
}

double Clusters::cost() const {
  double total = std::inner_product(rows_.w.begin(), rows_.w.end(), rows_.squares.begin(), 0.0);
  for (int j = 0; j < count_; ++j) total -= squares_[j] / weights_[j];
  return total;
}

double Clusters::move_if_better(int row) {
  const int own = labels_[row];
  const double weight = rows_.w[row];
  const double square = rows_.squares[row];
  const double remainder = weights_[own] - weight;
  if (sizes_[own] == 1 || remainder <= tuning::kLeastRemainder * weights_[own]) return 0;
  rows_.x.multiply(row, sums_.data(), stride_, products_.data());
  const auto [other, price] = cheapest(count_, own, weight, square, weights_.data(), squares_.data(),
                                       products_.data(), products_.data() + stride_);
  const double refund = distance(row, own, products_[own]) * weights_[own] / remainder;
  if (other == count_ || !(refund - price > tuning::kLeastMove * (square + refund))) return 0;

  squares_[own] += weight * (weight * square - 2 * products_[own]);
  squares_[other] += weight * (weight * square + 2 * products_[other]);
  shift(row, own, -weight);
  shift(row, other, weight);
  --sizes_[own];
  ++sizes_[other];
  labels_[row] = other;
  return weight * (refund - price);
}

void Clusters::descend(const std::function<bool(double)>& enough) {
  for (int pass = 0; pass < tuning::kMostPasses; ++pass) {
    double gain = 0;
    for (int i = 0; i < rows_.n; ++i) {
      if (stopped_at(i)) return;
      gain += move_if_better(i);
    }
    work_ += pass_work(rows_, count_);
    if (gain == 0 || enough(gain)) return;
  }
}

// -1 if no row that can leave its cluster has a cost.
int Clusters::draw_seed(const std::vector<double>& distances, Random& random) const {
  const auto mass = [&](int i) { return sizes_[labels_[i]] > 1 ? rows_.w[i] * distances[i] : 0; };
  double total = 0;
  for (int i = 0; i < rows_.n; ++i) total += mass(i);
  double left = total * random.uniform();
  for (int i = 0; i < rows_.n; ++i)
    if ((left -= mass(i)) < 0) return i;
  return -1;
}

void Clusters::grow_to(int least, int count, Random& random) {
  if (count <= count_) return;
  std::vector<double> distances(rows_.n);
  for (int i = 0; i < rows_.n && !stopped_at(i); ++i) {
    double product = 0;
    rows_.x.each(i, [&](int t, double value) {
      product += value * sums_[static_cast<std::size_t>(t) * stride_ + labels_[i]];
    });
    distances[i] = distance(i, labels_[i], product);
  }
  sizes_.resize(count);
  const auto take = [&](int row, int cluster, double nearer) {
    --sizes_[labels_[row]];
    ++sizes_[cluster];
    labels_[row] = cluster;
    distances[row] = nearer;
  };

  std::vector<double> point(rows_.x.width);
  int added = count_;
  for (; added < count && !control_.stopped(); ++added) {
    const int seed = draw_seed(distances, random);
    if (seed < 0) break;
    take(seed, added, 0);
    rows_.x.each(seed, [&](int t, double value) { point[t] = value; });
    for (int i = 0; i < rows_.n; ++i) {
      const double to_seed = positive(rows_.squares[i] + rows_.squares[seed] - 2 * rows_.x.dot(i, point));
      if (to_seed < distances[i] && sizes_[labels_[i]] > 1) take(i, added, to_seed);
    }
    rows_.x.each(seed, [&](int t, double) { point[t] = 0; });
    work_ += pass_work(rows_, 1);
  }
  for (int i = 0; added < least; ++i)
    if (sizes_[labels_[i]] > 1) take(i, added++, 0);
  rebuild(added);
}

void Clusters::shrink_to(int count) {
  if (count >= count_) return;
  if (control_.stopped()) {
    for (int& label : labels_) label %= count;
    return rebuild(count);
  }
  std::vector<double> gram(static_cast<std::size_t>(count_) * count_);
  for (int i = 0; i < rows_.n && !stopped_at(i); ++i) {
    rows_.x.multiply(i, sums_.data(), stride_, products_.data());
    double* line = &gram[static_cast<std::size_t>(labels_[i]) * count_];
    for (int j = 0; j < count_; ++j) line[j] += rows_.w[i] * products_[j];
  }
  work_ += pass_work(rows_, count_) + static_cast<double>(gram.size());
  const Labels merged = merge_by_ward(std::move(gram), weights_, count, control_);
  for (int& label : labels_) label = merged[label];
  rebuild(count);
}

}  // namespace mssc::sparse
