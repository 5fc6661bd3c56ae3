// Under a cannot-link, a center may collect only one of the two points.
#pragma once

#include "model/problem.h"

namespace mssc {

// Works on the points that have a cannot-link, numbered from 0 in their order.
class Exclusion {
 public:
  explicit Exclusion(const Conflicts& conflicts);

  int size() const { return static_cast<int>(points.size()); }

  // Chooses which of the positive terms to give up, exactly unless many conflict with each other.
  // Appends them to `dropped`, and returns their sum.
  double resolve(const std::vector<double>& terms, std::vector<int>& dropped) const;

  std::vector<int> points;  // their numbers in the problem
  Conflicts graph;
};

}  // namespace mssc
