#pragma once

#include "base/simd.h"

namespace mssc {

template <class Real>
MSSC_INLINE double dot(const Real* a, const Real* b, int size) {
  Real sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

}  // namespace mssc
