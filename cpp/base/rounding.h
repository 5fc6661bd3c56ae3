// The arithmetic that keeps bounds true in floating point.
#pragma once

#include <cmath>
#include <limits>

namespace mssc {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Guards divisions, and exceeds what an operation can lose to underflow. Every bound gives up 1e20 of these.
constexpr double kUnderflow = 1e-290;

// Bounds the relative error of `steps` consecutive roundings, twice over.
constexpr double rounding(double steps) { return steps * std::numeric_limits<double>::epsilon(); }

// What is left of a bound if the points really lie `distance` away in the weighted Frobenius norm.
// The root of a clustering's cost is a seminorm of the points. A NaN gives 0.
inline double displaced(double bound, double distance) {
  const double root = std::sqrt(bound) * (1 - rounding(4)) - distance;
  return root > 0 ? root * root : 0;
}

}  // namespace mssc
