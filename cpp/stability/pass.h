// One pass of a push: it spends what is left of the tolerance on taking points away from their homes, the
// cheapest for their weight first. A point's home is the match of its cluster in the reference.
#pragma once

#include "stability/space.h"

namespace mssc::stability {

enum class Daring {
  kBold,    // each move is priced exactly as if it were the only one, so together they may overspend
  kSafe,    // moves are priced for fixed centers, which can only overstate their cost
  kSingle,  // only the cheapest move or swap, priced as in kBold
};

struct Pass {
  const Problem& problem;
  const Labels& labels;  // feasible
  const Labels& homes;
  const std::vector<Reach>& reaches;
  const std::vector<int>& ranks;  // of the labels. If there are any, a point may only move to a higher one
  double budget;

  // Feasible labels.
  Labels plan(Daring daring) const;
};

}  // namespace mssc::stability
