#include "bounds/subsets/neighbours.h"

#include <algorithm>

#include "heuristic/tiles.h"

namespace mssc::subsets {
namespace {

constexpr double kHighestPrice = 1e100;  // so that no sum overflows

}  // namespace

MSSC_KERNEL void Neighbours::measure(const int (&rows)[kLanes]) {
  const std::size_t d = points_.d;
  const double half = 0.5 * (1 - rounding(d + 8.0));
  const double* x[kLanes];
  for (int i = 0; i < kLanes; ++i) x[i] = points_.row(rows[i]);
  Scratch<double> tile(d * kLanes);
  transpose(x, d, tile.data());
  for (int first = 0; first < points_.n; first += kTogether) {
    const double* some[kTogether];
    for (int j = 0; j < kTogether; ++j) some[j] = points_.row(lesser(first + j, points_.n - 1));
    double sums[kTogether][kLanes] = {};
    add_squares(tile.data(), d, some, sums);
    double* out = halves_.data() + first * kLanes;
#pragma GCC unroll 4
    for (int j = 0; j < kTogether; ++j) MSSC_LANES(i) out[j * kLanes + i] = half * sums[j][i];
  }
}

MSSC_KERNEL void Neighbours::gains(const double (&prices)[kLanes], double (&gain)[kLanes],
                                   double (&weight)[kLanes]) const {
  double sums[kLanes] = {}, weights[kLanes] = {};
  const double* halves = halves_.data();
  for (double w : points_.w) {
    MSSC_LANES(i) {
      const double surplus = prices[i] - halves[i], counted = surplus > 0 ? w : 0;
      sums[i] += counted * surplus;
      weights[i] += counted;
    }
    halves += kLanes;
  }
  std::ranges::copy(sums, gain);
  std::ranges::copy(weights, weight);
}

double bound_by_neighbours(const Points& points, int k, const Pricer& guess, std::span<double> prices,
                           const Control& control) {
  Neighbours neighbours(points);
  double paid = 0, greatest = 0;
  for (int first = 0; first < points.n; first += kLanes) {
    if (control.stopped()) {
      std::ranges::fill(prices, 0);
      return 0;
    }
    int rows[kLanes];
    for (int i = 0; i < kLanes; ++i) rows[i] = lesser(first + i, points.n - 1);
    neighbours.measure(rows);
    double own[kLanes], gain[kLanes], weight[kLanes];
    guess(neighbours, own);
    for (double& price : own) price = price > 0 && price < kHighestPrice ? price : 0;
    neighbours.gains(own, gain, weight);
    for (int i = 0; i < lesser(kLanes, points.n - first); ++i) {
      prices[first + i] = own[i];
      paid += points.w[first + i] * own[i];
      greatest = greater(greatest, gain[i]);
    }
  }
  const double error = rounding(points.n + 8.0);
  return positive(paid * (1 - error) - k * greatest * (1 + error));
}

}  // namespace mssc::subsets
