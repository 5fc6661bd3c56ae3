// The cost of any run of sorted points, from prefix sums.
#pragma once

#include <algorithm>

#include "model/problem.h"

namespace mssc {

// A number as the sum of two doubles, good to about 30 digits (Dekker).
struct Wide {
  double high = 0, low = 0;

  MSSC_INLINE static Wide sum(double a, double b) {
    const double total = a + b, part = total - a;
    return {total, (a - (total - part)) + (b - part)};
  }
  MSSC_INLINE Wide operator+(Wide b) const {
    const Wide total = sum(high, b.high);
    return sum(total.high, total.low + (low + b.low));
  }
  MSSC_INLINE Wide operator-(Wide b) const { return *this + Wide{-b.high, -b.low}; }
  MSSC_INLINE Wide operator*(Wide b) const {
    // The compiler would fuse a plain product into later sums, which then count its error twice.
    const double product = std::fma(high, b.high, 0.0);
    return {product, std::fma(high, b.high, -product) + (high * b.low + low * b.high)};
  }
};

class Intervals {
 public:
  explicit Intervals(const Points& points) : order(points.n), high_(points.n + 1), low_(points.n + 1) {
    std::vector<std::pair<double, int>> keyed(points.n);
    for (int i = 0; i < points.n; ++i) keyed[i] = {points.x[i], i};
    std::sort(keyed.begin(), keyed.end());
    for (int i = 0; i < points.n; ++i) order[i] = keyed[i].second;
    const double origin = points.x[order[points.n / 2]];
    Wide weight, first, second;
    for (int i = 0; i < points.n; ++i) {
      const Wide x = Wide::sum(points.x[order[i]], -origin), w{points.w[order[i]]}, moment = w * x;
      weight = weight + w;
      first = first + moment;
      second = second + moment * x;
      high_[i + 1] = {weight.high, first.high, second.high};
      low_[i + 1] = {weight.low, first.low, second.low};
      extent_ = std::max(extent_, std::abs(x.high));
      spread_ += std::abs(moment.high);
    }
    exact_weights_ = std::all_of(low_.begin(), low_.end(), [](const Sums& sums) { return sums.w == 0; });
    count_ = points.n;
  }

  // The same line, cut only at every so many points.
  Intervals coarse(int step) const {
    Intervals copy;
    for (int i = 0; i < size() + step; i += step) {
      copy.high_.push_back(high_[std::min(i, size())]);
      copy.low_.push_back(low_[std::min(i, size())]);
    }
    copy.extent_ = extent_;
    copy.wide_ = wide_;
    return copy;
  }

  // Makes `cost` slower, and accurate in spite of heavy tails and outliers.
  void double_precision() { wide_ = true; }

  int size() const { return static_cast<int>(high_.size()) - 1; }

  // Of points i to j - 1. The clamp keeps the error in bounds when their weight is lost in the sums.
  MSSC_INLINE double cost(int i, int j) const {
    const Sums &a = high_[i], &b = high_[j];
    if (!wide_) {
      const double w = b.w - a.w, x = b.x - a.x;
      return b.xx - a.xx - lesser(x * x / (w + kUnderflow), w * extent_ * extent_);
    }
    const Wide w = Wide{b.w, low_[j].w} - Wide{a.w, low_[i].w},
               x = Wide{b.x, low_[j].x} - Wide{a.x, low_[i].x};
    const Wide xx = Wide{b.xx, low_[j].xx} - Wide{a.xx, low_[i].xx};
    if (!(w.high > 0)) return 0;
    const Wide mean{greater(lesser(x.high / w.high, extent_), -extent_)}, rest = x - w * mean;
    return (xx - mean * (x + rest)).high;  // the cost around the rounded mean
  }

  // A bound on the error of `cost`, apart from its last rounding. An error in a run's first moment counts
  // with its mean, and one in its weight with the square of that.
  double error() const {
    const double magnitude = extent_ * (spread_ + (exact_weights_ ? 0 : extent_ * high_.back().w));
    return ((wide_ ? 0 : rounding(16)) + rounding(4) * rounding(count_ + 64.0)) * magnitude;
  }

  std::vector<int> order;  // the points, ascending

 private:
  struct Sums {
    double w = 0, x = 0, xx = 0;
  };
  Intervals() = default;

  std::vector<Sums> high_, low_;
  double extent_ = 0, spread_ = 0;  // the largest |x|, and the sum of w |x|
  int count_ = 0;
  bool exact_weights_ = false, wide_ = false;
};

}  // namespace mssc
