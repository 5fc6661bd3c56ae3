// The checker's own bound on what a cluster gains, from a stored tree of boxes. docs/certificates.md gives
// the mathematics. It shares nothing with the solver's bounds, on purpose, and trusts none of its input:
// what is malformed throws std::invalid_argument.
#pragma once

#include <span>

#include "base/control.h"

namespace mssc::checker {

// A cluster with center c gains the term price - weight |y - c|^2 from each of its groups.
struct Terms {
  int r;
  std::span<const double> y;  // coordinate by coordinate
  std::span<const double> weights, prices;
  std::span<const int> conflicts;  // pairs that no cluster holds
};

struct Boxes {
  std::span<const int> codes;      // the tree in preorder
  std::span<const double> splits;  // where each side is cut, as a share of it. If empty, in the middle.
  std::span<const double> faces;   // low and high, by region and coordinate
  std::span<const double> rents;   // by region: added to the gain of a center in it
  double follow = 1;  // if at most 1/2, leaves may use a center that follows the mean only this far
};

struct Triples {
  std::span<const int> groups;
  std::span<const double> tolls;
};

struct Limits {
  std::span<const int> absent;          // groups that no cluster holds
  std::span<const double> loads;        // limit by limit
  std::span<const double> ranges;       // low and high, by limit
  std::span<const double> shifts;       // by leaf and coordinate
  std::span<const double> multipliers;  // by leaf and limit
};

// Both are safe under rounding, do not depend on `threads`, and are infinite if `control` stops them.
double greatest_gain(const Terms& terms, const Boxes& boxes, const Triples& triples, int threads,
                     const Control& control);
double greatest_gain(const Terms& terms, const Boxes& boxes, const Limits& limits, int threads,
                     const Control& control);

}  // namespace mssc::checker
