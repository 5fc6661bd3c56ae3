#include "stability/margins.h"

#include "heuristic/nearest.h"

namespace mssc::stability {
namespace {

constexpr int kValuesAtOnce = 1 << 15;

// On a line, the nearest center but one's own is among the two on either side.
class Line {
 public:
  explicit Line(const Centers& centers) {
    for (int c = 0; c < std::ssize(centers); ++c) sorted_.emplace_back(centers[c], c);
    std::ranges::sort(sorted_);
  }

  double to_other(double x, int own) const {
    const std::ptrdiff_t above = std::ranges::lower_bound(sorted_, std::pair(x, 0)) - sorted_.begin();
    double least = kInfinity;
    for (std::ptrdiff_t j = above - 2; j < above + 2; ++j)
      if (j >= 0 && j < std::ssize(sorted_) && sorted_[j].second != own)
        least = std::min(least, std::abs(x - sorted_[j].first));
    return least * least;
  }

 private:
  std::vector<std::pair<double, int>> sorted_;
};

}  // namespace

void find_margins(std::span<const double> x, std::span<const int> labels, const Centers& centers,
                  double* margins) {
  const int n = static_cast<int>(labels.size()), d = static_cast<int>(x.size() / n);
  const std::size_t width = d, k = centers.size() / width;
  const auto to = [&](int i, int c) { return squared_distance(&x[i * width], &centers[c * width], d); };
  const Line line(d == 1 ? centers : Centers());
  const int step = padded(1 + kValuesAtOnce / d);
  for (int begin = 0; begin < n; begin += step) {
    const int count = std::min(step, n - begin);
    Scratch<NearestTwo> nearest(count);
    if (d > 1) {
      const auto values = x.subspan(begin * width, count * width);
      const Points batch{count, d, {values.begin(), values.end()}, std::vector<double>(count)};
      Effort effort;
      for_each_nearest(batch, centers, Control(), effort,
                       [&](int j, NearestTwo found) { nearest[j] = found; });
    }
    for (int i = begin; i < begin + count; ++i) {
      const int own = labels[i];
      const NearestTwo& found = nearest[i - begin];
      const double other = k == 1   ? kInfinity
                           : d == 1 ? line.to_other(x[i], own)
                                    : to(i, found.first == own ? found.second : found.first);
      margins[i] = own < 0 ? std::numeric_limits<double>::quiet_NaN() : other - to(i, own);
    }
  }
}

}  // namespace mssc::stability
