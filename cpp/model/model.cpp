#include "model/model.h"

#include <numeric>

namespace mssc {

bool FewCenters::answer(Witness& by) const {
  const Points& points = by.problem.points;
  const std::size_t d = points.d;
  if (by.offsets.empty()) {
    const Centers mean = Moments(points.x, points.w, Labels(points.n), 1).centers;
    by.offsets = Moments(points.x, points.w, by.labels, by.problem.k).centers;
    for (std::size_t at = 0; at < by.offsets.size(); ++at) by.offsets[at] -= mean[at % d];
  }
  int held = 0;
  for (auto offset = by.offsets.begin(); offset != by.offsets.end(); offset += d) {
    bool inside = true;
    for (std::size_t t = 0; t < count.box.low.size(); ++t) {
      const double place = std::inner_product(offset, offset + d, &count.axes[t * d], 0.0);
      inside &= count.box.low[t] < place && place <= count.box.high[t];
    }
    held += inside;
  }
  return held <= count.most;
}

}  // namespace mssc
