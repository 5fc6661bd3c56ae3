// The parts of a kernel that measures kLanes rows against many centers.
#pragma once

#include "base/prefetch.h"
#include "base/simd.h"

namespace mssc {

constexpr int kTogether = 4;    // centers whose sums are kept in registers
constexpr double kFar = 1e300;  // finite, so that its last bits can hold an index

constexpr std::size_t kPrefetched = 64;  // values of a row; the processor follows a longer one by itself

// The rows that are due lie scattered, and waiting for them takes longer than the arithmetic.
MSSC_INLINE void prefetch_row(const double* values, std::size_t count) {
  prefetch(values, count);
  prefetch(values + count - 1);
}

// Copies kLanes rows so that each coordinate fills a vector.
MSSC_INLINE void transpose(const double* const (&rows)[kLanes], std::size_t d, double* __restrict tile) {
#pragma omp simd
  for (std::size_t t = 0; t < d; ++t) {
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) tile[t * kLanes + i] = rows[i][t];
  }
}

// Differences are squared directly. Expanding the square would cancel where a cluster is far from the origin.
MSSC_INLINE void add_squares(const double* tile, std::size_t d, const double* const (&centers)[kTogether],
                             double (&sums)[kTogether][kLanes]) {
  for (std::size_t t = 0; t < d; ++t, tile += kLanes) {
#pragma GCC unroll 4
    for (int j = 0; j < kTogether; ++j) {
      const double c = centers[j][t];
      MSSC_LANES(i) sums[j][i] += (tile[i] - c) * (tile[i] - c);
    }
  }
}

}  // namespace mssc
