#pragma once

#include "model/problem.h"

namespace mssc::stability {

// labels[places[0]], labels[places[1]], and so on.
inline Labels pick(const Labels& labels, const std::vector<int>& places) {
  Labels picked(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) picked[i] = labels[places[i]];
  return picked;
}

}  // namespace mssc::stability
