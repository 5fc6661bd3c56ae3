#include "stability/margins.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "heuristic/nearest.h"

namespace mssc::stability {
namespace {

constexpr int kValuesAtOnce = 1 << 15;

// On a line, the nearest center but one's own is mostly a neighbour of that.
class Line {
 public:
  explicit Line(const Centers& centers) : sorted_{-kInfinity}, place_(centers.size()) {
    for (int c : ascending_order(centers)) {
      place_[c] = static_cast<int>(sorted_.size());
      sorted_.push_back(centers[c]);
    }
    sorted_.push_back(kInfinity);
  }

  double to_other(double x, int own) const {
    const double* mine = &sorted_[place_[own]];
    double least = lesser(x - mine[-1], mine[1] - x);
    if (least < 0) {  // it lies beyond a neighbour, which is then nearer than its own
      const auto above = std::ranges::lower_bound(sorted_, x);
      least = lesser(x - above[-1], above[0] - x);
    }
    return least * least;
  }

 private:
  std::vector<double> sorted_;
  std::vector<int> place_;
};

}  // namespace

void find_margins(std::span<const double> x, std::span<const int> labels, const Centers& centers,
                  double* margins, int threads) {
  const int n = static_cast<int>(labels.size()), d = static_cast<int>(x.size() / n);
  const std::size_t width = d, k = centers.size() / width;
  const auto to = [&](int i, int c) { return squared_distance(&x[i * width], &centers[c * width], d); };
  const auto set = [&](int i, const auto& to_other) {
    const int own = labels[i];
    margins[i] = own < 0  ? std::numeric_limits<double>::quiet_NaN()
                 : k == 1 ? kInfinity
                          : to_other(own) - to(i, own);
  };
  const Line line(d == 1 ? centers : Centers());
  parallel_ranges(n, padded(1 + kValuesAtOnce / d), threads, [&](int begin, int end) {
    if (d == 1) {
      for (int i = begin; i < end; ++i) set(i, [&](int own) { return line.to_other(x[i], own); });
      return;
    }
    const auto values = x.subspan(begin * width, (end - begin) * width);
    const Points batch{end - begin, d, {values.begin(), values.end()}, std::vector<double>(end - begin)};
    Effort effort;
    for_each_nearest(batch, centers, Control(), effort, [&](int j, const NearestTwo& found) {
      set(begin + j, [&](int own) { return to(begin + j, found.first == own ? found.second : found.first); });
    });
  });
}

}  // namespace mssc::stability
