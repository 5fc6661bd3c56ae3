// Principal components, and the spectral bound that they give for free.
#pragma once

#include "base/control.h"
#include "model/problem.h"

namespace mssc {

struct Spectrum {
  // Stays empty if both n and d are too large for a quick decomposition, if that would take more than
  // `memory` bytes, or after a stop.
  explicit Spectrum(const Points& points, const Control& control = Control(), double memory = kInfinity,
                    int threads = 1);

  // The total scatter less its k - 1 largest components: no clustering costs less.
  double bound(int k) const;

  std::vector<double> mean;
  std::vector<double> values;  // the scatter along each axis, descending
  std::vector<double> axes;    // one row of length d for each value, roughly orthonormal
  double total = 0;
  double error = 0;  // of each value, and of the total
};

}  // namespace mssc
