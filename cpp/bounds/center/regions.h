// The LP can put a fractional number of centers in some region, and no pair of points tells.
// A branch confines that number. The region then charges a rent to each center inside it, of either sign, and
// the bound gives up the most that the rents can come to.
#pragma once

#include "bounds/center/box_tree.h"

namespace mssc {

struct Region {
  // Low faces are outside, and high ones inside.
  bool holds(const double* center) const;

  Corners box;  // with infinite faces where it is open
  Range count;  // of the clusters that have their means in it
  double rent = 0;
};

using Regions = std::vector<Region>;

struct RegionSplit {
  Region child(bool more, int k) const {
    return {box, more ? Range{most + 1.0, 1.0 * k} : Range{0, 1.0 * most}};
  }

  Corners box;
  int most = 0;  // centers in the first child; the second has more
};

bool rents_are_finite(const Regions& regions);

double rent_at(const Regions& regions, const double* center);

// Where a center does best between its place and the mean of its points, whose weight is given.
std::vector<double> toward_mean(const Regions& regions, const std::vector<double>& center,
                                const std::vector<double>& mean, double weight);

// What the regions make of a box of the search, which like them lacks its low faces, but for the root's.
struct BoxRent {
  BoxRent(const Regions& regions, const Corners& box, const Corners& root);

  double least = 0;  // of any center in it; safe under rounding
  double doubt = 0;  // the greatest rent that only a part of it pays,
  int face = -1;     // and a face of that region which cuts it: (region * d + coordinate) * 2, plus 1 if high
  double place = 0;  // of that face
  bool at_face = false;  // whether the rent may change in the box or on its faces
};

}  // namespace mssc
