// The innermost loop of every matrix product: a few rows of the result, summed in vector registers.
#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "base/prefetch.h"
#include "base/simd.h"

namespace mssc {

// The registers that sums may fill, with enough left for the operands.
#if defined(__AVX512F__)
constexpr unsigned kSumBytes = 24 * 64;
#elif defined(__AVX2__) || defined(__aarch64__) || defined(_M_ARM64)
constexpr unsigned kSumBytes = 256;
#else
constexpr unsigned kSumBytes = 128;
#endif

// Entry (i, j) of an operand is at data[i * down + j * across].
template <class Real>
struct Operand {
  const Real* data;
  std::size_t down, across;
};

// Some rows of `kTiles` tiles side by side. The wider it is, the fewer loads each multiplication needs.
template <class Real, int kTiles>
struct Strip {
  static constexpr int kWidth = kTiles * kLanes;
  static constexpr int kRows = std::bit_floor(std::min<unsigned>(kLanes, kSumBytes / kWidth / sizeof(Real)));

  // Adds the product of `depth` columns of a and as many rows of b, whose `across` leads to its next tile.
  MSSC_INLINE void add(Operand<Real> a, Operand<Real> b, int depth) {
    for (int p = 0; p < depth; ++p, a.data += a.across, b.data += b.down) {
#pragma GCC unroll 16
      for (int r = 0; r < kRows; ++r) {
        const Real factor = a.data[r * a.down];
#pragma GCC unroll 4
        for (int t = 0; t < kTiles; ++t) MSSC_LANES(i) sums[r][t][i] += factor * b.data[t * b.across + i];
      }
    }
  }

  // Calls visit(row, tile, sums) for each run of lanes.
  template <class Visit>
  MSSC_INLINE void for_each(const Visit& visit) const {
#pragma GCC unroll 16
    for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
      for (int t = 0; t < kTiles; ++t) visit(r, t, sums[r][t]);
    }
  }

  MSSC_INLINE void store(Real* out, std::size_t stride, bool add) const {
#pragma GCC unroll 16
    for (int r = 0; r < kRows; ++r, out += stride) {
#pragma GCC unroll 4
      for (int t = 0; t < kTiles; ++t)
        MSSC_LANES(i) out[t * kLanes + i] = sums[r][t][i] + (add ? out[t * kLanes + i] : 0);
    }
  }

  Real sums[kRows][kTiles][kLanes] = {};
};

// Covers the tiles from `first` to `end` with calls of body(tile, std::type_identity<some Strip>).
template <class Real, class Body>
MSSC_INLINE void for_strips(int first, int end, const Body& body) {
  if constexpr (kSumBytes >= 8 * 3 * kLanes * sizeof(Real)) {
    for (; end - first >= 3 && end - first != 4; first += 3)
      body(first, std::type_identity<Strip<Real, 3>>());
    for (; end - first >= 2; first += 2) body(first, std::type_identity<Strip<Real, 2>>());
  }
  for (; first < end; ++first) body(first, std::type_identity<Strip<Real, 1>>());
}

}  // namespace mssc
