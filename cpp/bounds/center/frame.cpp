#include "bounds/center/frame.h"

#include <numeric>

#include "linalg/lapack.h"

namespace mssc {

Frame::Frame(const Points& points, const Spectrum& spectrum, double allowance)
    : d_(points.d), origin_(spectrum.mean), axes_(spectrum.axes) {
  const std::vector<double>& values = spectrum.values;
  // Far outliers make a rotation round too much, and the small components meaningless.
  if (d_ == 1 || values.empty() || rounding(16.0 * d_) * spectrum.total > 0.01 * allowance) return;
  rank_ = static_cast<int>(values.size());
  for (double tail = 0; rank_ > 1 && (tail += values[rank_ - 1]) < 0.01 * allowance;) --rank_;

  const auto axis = [&](int j) { return &axes_[static_cast<std::size_t>(j) * d_]; };
  const auto dot = [&](int i, int j) { return std::inner_product(axis(i), axis(i) + d_, axis(j), 0.0); };
  for (int j = 0; j < rank_; ++j) {
    for (int i = 0; i < j; ++i) {
      const double along = dot(i, j);
      for (int t = 0; t < d_; ++t) axis(j)[t] -= along * axis(i)[t];
    }
    const double norm = std::sqrt(dot(j, j)) + kUnderflow;
    for (int t = 0; t < d_; ++t) axis(j)[t] /= norm;
  }
  axes_.resize(static_cast<std::size_t>(rank_) * d_);
  measure_stretch();
}

// By Gershgorin's circles.
void Frame::measure_stretch() {
  stretch_ = 1;
  for (auto axis = axes_.begin(); axis != axes_.end(); axis += d_) {
    double radius = rounding((d_ + 2.0) * rank_);
    for (auto other = axes_.begin(); other != axes_.end(); other += d_)
      radius += std::abs(std::inner_product(other, other + d_, axis, 0.0));
    stretch_ = std::max(stretch_, radius);
  }
}

Frame Frame::with_axes(std::vector<double> axes) const {
  Frame other = *this;
  if (origin_.empty()) return other;
  other.rank_ = static_cast<int>(axes.size() / d_);
  other.axes_ = std::move(axes);
  other.measure_stretch();
  return other;
}

FewCenters Frame::question(RegionSplit split) const { return {{axes_, std::move(split.box), split.most}}; }

// A box with at most so many means shrinks, and one with more grows.
Regions Frame::regions(const std::vector<CenterCount>& counts, double blur, int k) const {
  Regions all;
  for (const auto& [axes, box, most, more] : counts) {
    if (rank_ == 0 || axes != axes_) return {};
    Region& region = all.emplace_back(RegionSplit{box, most}.child(more, k));
    const double growth = (more ? blur : -blur) * std::sqrt(stretch_);
    for (double& face : region.box.low) face -= growth;
    for (double& face : region.box.high) face += growth;
  }
  return all;
}

Points Frame::project(const Points& points) const {
  if (rank_ == 0) return points;
  constexpr int kRows = 1024;
  Points projected{points.n, rank_, std::vector<double>(static_cast<std::size_t>(points.n) * rank_), points.w,
                   points.order};
  std::vector<double> centered(static_cast<std::size_t>(std::min(kRows, points.n)) * d_);
  for (int first = 0; first < points.n; first += kRows) {
    const int rows = std::min(kRows, points.n - first);
    for (int i = 0; i < rows; ++i)
      for (int t = 0; t < d_; ++t)
        centered[static_cast<std::size_t>(i) * d_ + t] = points.row(first + i)[t] - origin_[t];
    gemm("TN", rank_, rows, d_, 1, axes_.data(), d_, centered.data(), d_, 0, projected.row(first), rank_);
  }
  return projected;
}

double Frame::displacement(const Points& points) const {
  double scatter = 0;
  for (int i = 0; i < points.n; ++i)
    scatter += points.w[i] * squared_distance(points.row(i), origin_.data(), d_);
  return rounding(d_ + 2.0) * std::sqrt(rank_ * stretch_ * scatter);
}

double Frame::lift(const Points& points, double bound) const {
  return rank_ == 0 ? bound : displaced(bound, displacement(points)) / stretch_ * (1 - rounding(2));
}

std::vector<double> Frame::basis() const {
  std::vector<double> basis;
  for (int t = 0; t < d_; ++t)
    for (int j = 0; j < rank_; ++j) basis.push_back(axes_[static_cast<std::size_t>(j) * d_ + t]);
  return basis;
}

}  // namespace mssc
