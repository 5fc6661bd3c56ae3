#pragma once

#include <functional>

#include "base/control.h"
#include "base/simd.h"

namespace mssc {

// Returns the value at x, and writes the gradient.
using Objective = std::function<double(const Aligned<double>& x, Aligned<double>& gradient)>;

// A matrix M >= I that has the shape of the objective's curvature.
struct Metric {
  virtual ~Metric() = default;
  virtual void solve(float* v) const = 0;             // replaces v by M^-1 v
  virtual double discount(const float* v) const = 0;  // v'v - v'M^-1 v
};

// Takes up to `steps` L-BFGS steps on a convex function. The first is `first_step` times the gradient.
// The size of x is a multiple of kLanes. The objective's last call is at the x that is left.
void minimize(const Objective& objective, Aligned<double>& x, int steps, double first_step, int threads,
              const Control& control, const Metric* metric = nullptr);

}  // namespace mssc
