// The cost of any run of sorted points, from prefix sums.
#pragma once

#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "base/sort.h"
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
  // The sums of w, w x and w x^2 up to each point, with what they round away. kLanes spare entries follow.
  struct View {
    // Of points i to j - 1. The clamp keeps the error in bounds when their weight is lost in the sums.
    template <bool kWide>
    MSSC_INLINE double cost(std::ptrdiff_t i, std::ptrdiff_t j) const {
      if constexpr (!kWide) {
        const double w = high[0][j] - high[0][i], x = high[1][j] - high[1][i];
        return high[2][j] - high[2][i] - lesser(x * x / (w + kUnderflow), w * extent * extent);
      } else {
        const Wide w = between(0, i, j), x = between(1, i, j), xx = between(2, i, j);
        const Wide mean{greater(lesser(x.high / w.high, extent), -extent)}, rest = x - w * mean;
        const double around_mean = (xx - mean * (x + rest)).high;  // which is rounded
        return w.high > 0 ? around_mean : 0;
      }
    }
    MSSC_INLINE Wide between(int power, std::ptrdiff_t i, std::ptrdiff_t j) const {
      return Wide{high[power][j], low[power][j]} - Wide{high[power][i], low[power][i]};
    }

    const double *high[3], *low[3];
    double extent;
  };

  explicit Intervals(const Points& points, int team = 1)
      : order(ascending_order(points.x, team)), threads(team), size_(points.n), count_(points.n) {
    for (Scratch<double>& sums : sums_) {
      grow(sums, size_ + 1 + kLanes, threads);
      sums[0] = 0;
      std::fill_n(sums.end() - kLanes, kLanes, 0.0);
    }
    // In a loop of their own, these reads can wait for memory together.
    parallel_ranges(size_, kGrain, threads, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) {
        sums_[0][i + 1] = points.w[order[i]];
        sums_[1][i + 1] = points.x[order[i]];
      }
    });
    add_up(points.x[order[size_ / 2]]);
  }

  // The same line, cut only at every so many points.
  Intervals coarse(int step) const {
    Intervals copy;
    copy.size_ = (size_ + step - 1) / step;
    for (std::size_t s = 0; s < sums_.size(); ++s)
      for (int i = 0; i <= copy.size_ + kLanes; ++i)
        copy.sums_[s].push_back(sums_[s][std::min(i * step, size_)]);
    copy.extent_ = extent_;
    copy.wide_ = wide_;
    copy.threads = threads;
    return copy;
  }

  // Makes `cost` slower, and accurate in spite of heavy tails and outliers.
  void double_precision() { wide_ = true; }

  bool is_wide() const { return wide_; }

  int size() const { return size_; }
  View view() const {
    return {{sums_[0].data(), sums_[1].data(), sums_[2].data()},
            {sums_[3].data(), sums_[4].data(), sums_[5].data()},
            extent_};
  }
  double cost(int i, int j) const { return wide_ ? view().cost<true>(i, j) : view().cost<false>(i, j); }

  // A bound on the error of `cost`, apart from its last rounding. An error in a run's first moment counts
  // with its mean, and one in its weight with the square of that.
  double error() const {
    const double magnitude = extent_ * (spread_ + (exact_weights_ ? 0 : extent_ * sums_[0][size_]));
    return ((wide_ ? 0 : rounding(16)) + rounding(4) * rounding(count_ + 64.0)) * magnitude;
  }

  std::vector<int> order;  // the points, ascending
  int threads = 1;

 private:
  static constexpr int kGrain = 1 << 15;

  Intervals() = default;
  void add_up(double origin);

  std::array<Scratch<double>, 6> sums_;
  double extent_ = 0, spread_ = 0;  // the largest |x|, and the sum of w |x|
  int size_ = 0, count_ = 0;        // places to cut at, and points
  bool exact_weights_ = false, wide_ = false;
};

}  // namespace mssc
