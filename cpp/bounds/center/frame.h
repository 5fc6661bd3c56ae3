// The coordinates in which the center bound works: principal components, which fit boxes best.
#pragma once

#include "model/spectrum.h"

namespace mssc {

class Frame {
 public:
  // Rotation and the dropping of faint components together cost a small share of `allowance`.
  Frame(const Points& points, const Spectrum& spectrum, double allowance);

  Points project(const Points& points) const;

  // The bound for `points` that follows from one for their projection.
  double lift(const Points& points, double bound) const;

  // d x r, row-major; empty if the points stay as they are.
  std::vector<double> basis() const;

 private:
  double displacement(const Points& points) const;

  int d_, rank_ = 0;
  std::vector<double> origin_, axes_;
  double stretch_ = 1;  // at least the axes' squared spectral norm
};

}  // namespace mssc
