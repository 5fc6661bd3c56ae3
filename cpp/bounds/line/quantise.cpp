#include "bounds/line/quantise.h"

#include "bounds/line/path.h"

namespace mssc {
namespace {

constexpr double kGap = 1e-7;  // the most that rounding may cost, at worst

// A power of two that takes the magnitudes to about 1, so that no square leaves the range of a double.
int exponent_of(std::span<const double> values) {
  double largest = 0;
  for (double value : values) largest = greater(largest, std::abs(value));
  return largest > 0 ? std::clamp(-std::ilogb(largest), -1000, 1000) : 0;
}

// Each distinct value as a cluster of its own, or nothing if there are more than k.
Labels by_value(const Points& points, const std::vector<int>& order, int k) {
  Labels labels(points.n);
  for (int place = 1, label = 0; place < points.n; ++place) {
    label += points.x[order[place]] > points.x[order[place - 1]];
    if (label == k) return {};
    labels[order[place]] = label;
  }
  return labels;
}

}  // namespace

double quantise(std::span<const double> values, std::span<const double> weights, std::span<double> centers,
                std::span<int> labels) {
  const int k = static_cast<int>(centers.size()), a = exponent_of(values), b = exponent_of(weights);
  const double x_scale = std::ldexp(1.0, a), w_scale = std::ldexp(1.0, b);
  const auto counts = [&](std::size_t i) { return weights[i] * w_scale > 0; };
  Points points{0, 1, std::vector<double>(values.size()), std::vector<double>(values.size())};
  for (std::size_t i = 0; i < values.size(); ++i) {
    points.x[points.n] = values[i] * x_scale;
    points.w[points.n] = weights[i] * w_scale;
    points.n += counts(i);
  }
  points.x.resize(points.n);
  points.w.resize(points.n);

  Intervals line(points);
  Labels own = k == 1 ? Labels(points.n) : by_value(points, line.order, k);
  if (own.empty()) own = best_split(line, k, kGap, Control()).labels;
  if (own.empty()) return std::numeric_limits<double>::quiet_NaN();
  const int used = own[line.order.back()] + 1;
  const Moments moments(points.x, points.w, own, used);
  std::vector<double> breaks;
  for (int c = 0; c < k; ++c) centers[c] = moments.centers[std::min(c, used - 1)] / x_scale;
  for (int c = 1; c < used; ++c) breaks.push_back(centers[c - 1] / 2 + centers[c] / 2);
  for (std::size_t i = 0, next = 0; i < values.size(); ++i)
    labels[i] = counts(i) ? own[next++]
                          : static_cast<int>(std::ranges::lower_bound(breaks, values[i]) - breaks.begin());
  return std::ldexp(moments.total_cost(), -2 * a - b);
}

}  // namespace mssc
