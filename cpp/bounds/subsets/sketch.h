// A rough bound that costs about as much as some passes of k-means. It stands in for subsets that are not
// solved yet, and reaches about half of the cost in few dimensions, and more in many.
#pragma once

#include "base/control.h"
#include "bounds/subsets/sharing.h"

namespace mssc::subsets {

constexpr const char* kSketchKind = "neighbours";

double sketch_work(const Problem& problem, double points);

// The stock's part with a proof, which a stop leaves weaker. It does not allow for outliers.
Part sketch(const Stock& stock, const Control& control, int threads);

inline bool is_sketch(const Part& part) {
  return !part.proof.claims.empty() && part.proof.claims[0].evidence->kind == kSketchKind;
}

}  // namespace mssc::subsets
