// A charge for resembling a given clustering. It becomes part of the cost that the SDP bounds.
#pragma once

#include "model/problem.h"

namespace mssc {

// Another clustering pays `amount` times its overlap with the labels: the sum of w(A and B)^2 / (w(A) w(B))
// over their clusters A and its clusters B. That is k for the labels themselves.
struct Charge {
  Labels labels;  // k for a point that is left out
  double amount;  // at least 0
};

}  // namespace mssc
