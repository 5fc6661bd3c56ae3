// Guesses the largest eigenpairs of a Gram matrix. No bound rests on their accuracy.
#pragma once

#include "base/random.h"
#include "sparse/gram.h"

namespace mssc::sparse {

struct Eigenpairs {
  std::vector<double> values = {};   // descending; empty if it failed or was stopped
  std::vector<double> vectors = {};  // row-major (side, count)
  double residual = 0;               // the Frobenius norm of HY - Y diag(values)
};

// The `count` largest, as accurately as a bound for k clusters needs them. The side is at least `count`.
Eigenpairs largest_eigenpairs(const Gram& gram, int count, int k, Random random, const Control& control);

}  // namespace mssc::sparse
