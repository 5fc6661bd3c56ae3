#include "bounds/center/regions.h"

#include <algorithm>

namespace mssc {

bool Region::holds(const double* center) const {
  for (std::size_t t = 0; t < box.low.size(); ++t)
    if (!(box.low[t] < center[t] && center[t] <= box.high[t])) return false;
  return true;
}

bool rents_are_finite(const Regions& regions) {
  return std::ranges::all_of(regions, [](const Region& each) { return std::isfinite(each.rent); });
}

double rent_at(const Regions& regions, const double* center) {
  double sum = 0;
  for (const Region& region : regions) sum += region.rent != 0 && region.holds(center) ? region.rent : 0;
  return sum;
}

// One coordinate after the other goes to the mean, or stops on either side of a face.
std::vector<double> toward_mean(const Regions& regions, const std::vector<double>& center,
                                const std::vector<double>& mean, double weight) {
  const int d = static_cast<int>(center.size());
  std::vector<double> best = center;
  const auto loss = [&] {
    return rent_at(regions, best.data()) + weight * squared_distance(best.data(), mean.data(), d);
  };
  double least = loss();
  const auto attempt = [&](int t, double value) {
    const double before = std::exchange(best[t], value), now = loss();
    if (now < least) {
      least = now;
    } else {
      best[t] = before;
    }
  };
  for (int t = 0; t < d; ++t) {
    attempt(t, mean[t]);
    for (const Region& region : regions)
      for (double face : {region.box.low[t], region.box.high[t]})
        if (weight * (face - mean[t]) * (face - mean[t]) < std::abs(region.rent))
          attempt(t, face < mean[t] ? face : std::nextafter(face, kInfinity));
  }
  return best;
}

BoxRent::BoxRent(const Regions& regions, const Corners& box, const Corners& root) {
  const int d = static_cast<int>(box.low.size());
  double size = 0;
  for (int q = 0; q < std::ssize(regions); ++q) {
    const auto& [own, count, rent] = regions[q];
    bool inside = true, outside = false, well_inside = true, touching = true;
    int cutting = -1;
    for (int t = 0; t < d && rent != 0; ++t) {
      const auto above = [&](double at) { return box.low[t] > at || (box.low[t] == at && at > root.low[t]); };
      inside &= above(own.low[t]) && box.high[t] <= own.high[t];
      outside |= above(own.high[t]) || box.high[t] <= own.low[t];
      well_inside &= own.low[t] < box.low[t] && box.high[t] < own.high[t];
      touching &= own.low[t] <= box.high[t] && box.low[t] <= own.high[t];
      if (box.low[t] < own.low[t] && own.low[t] < box.high[t]) cutting = (q * d + t) * 2;
      if (box.low[t] < own.high[t] && own.high[t] < box.high[t]) cutting = (q * d + t) * 2 + 1;
    }
    at_face |= touching && !well_inside;
    if (outside) continue;
    least += inside || rent < 0 ? rent : 0;
    size += std::abs(rent);
    if (cutting >= 0 && std::abs(rent) > doubt) {
      doubt = std::abs(rent);
      face = cutting;
      place = (face % 2 ? own.high : own.low)[face / 2 % d];
    }
  }
  least -= rounding(regions.size() + 2.0) * size;
}

}  // namespace mssc
