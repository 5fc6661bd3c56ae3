// The coordinates in which the center bound works: principal components, which fit boxes best.
#pragma once

#include "bounds/center/regions.h"
#include "model/spectrum.h"

namespace mssc {

class Frame {
 public:
  // Rotation and the dropping of faint components together cost a small share of `allowance`.
  Frame(const Points& points, const Spectrum& spectrum, double allowance);

  // The same origin with other axes, r x d.
  Frame with_axes(std::vector<double> axes) const;

  // Whether its boxes can be branched on.
  bool has_axes() const { return rank_ > 0; }
  FewCenters question(RegionSplit split) const;

  // What the counts say of the means of projected points, which lie within `blur` of the true ones along a
  // unit axis. Nothing if any count is on other axes.
  Regions regions(const std::vector<CenterCount>& counts, double blur, int k) const;

  Points project(const Points& points) const;

  // The bound for `points` that follows from one for their projection.
  double lift(const Points& points, double bound) const;

  // d x r, row-major; empty if the points stay as they are.
  std::vector<double> basis() const;

 private:
  void measure_stretch();
  double displacement(const Points& points) const;

  int d_, rank_ = 0;
  std::vector<double> origin_, axes_;
  double stretch_ = 1;  // at least the axes' squared spectral norm
};

}  // namespace mssc
