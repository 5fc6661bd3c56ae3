// Points in k-d tree order, in blocks that share a bounding box and fill a vector register.
#pragma once

#include <cstdint>
#include <cstring>

#include "base/control.h"
#include "model/problem.h"

namespace mssc {

// A stop leaves the order rough, which makes the boxes loose but no less true.
std::vector<int> spatial_order(const Points& points, int threads, const Control& control = Control());

// A point's place in this order is its slot. Spare slots in the last block repeat a point with weight 0.
struct Blocks {
  Blocks(const Points& points, int threads, const Control& control = Control());

  int slots() const { return count * kLanes; }
  const double* block(int b) const { return x.data() + static_cast<std::size_t>(b) * d * kLanes; }

  // The squared distances from a center to the points of a block. D is the dimension, or 0 for any.
  template <int D = 0>
  MSSC_INLINE void distances(int b, const double* center, double* __restrict out) const {
    const int dims = D ? D : d;
    const double* lanes = x.data() + static_cast<std::size_t>(b) * dims * kLanes;
    MSSC_LANES(i) out[i] = (lanes[i] - center[0]) * (lanes[i] - center[0]);
    for (int t = 1; t < dims; ++t) {
      const double c = center[t];
      MSSC_LANES(i) out[i] += (lanes[t * kLanes + i] - c) * (lanes[t * kLanes + i] - c);
    }
  }

  // Sets flags[b] for each block whose box is nearer to the center than sqrt(scale * reach[b]).
  // Both arrays have padded(count) entries.
  void flag_near(const double* center, const double* reach, double scale, std::uint8_t* flags) const {
    flag_near(center, reach, scale, flags, 0, padded(count));
  }
  // The same for the blocks from `begin` to before `end`, which are multiples of kLanes.
  void flag_near(const double* center, const double* reach, double scale, std::uint8_t* flags, int begin,
                 int end) const;

  // One point for each block, with the block's weight.
  Points coarsen() const;

  int n, d, count;
  std::vector<int> point_at, slot_of;
  Aligned<double> x;          // count x d x kLanes
  Aligned<double> w;          // by slot
  Aligned<double> low, high;  // d x padded(count)
};

// Lists the flags that are set, and clears them. `size` is a multiple of 8.
inline void take_flags(std::uint8_t* flags, int size, std::vector<int>& found) {
  found.clear();
  for (int first = 0; first < size; first += 8) {
    std::uint64_t word;
    std::memcpy(&word, flags + first, 8);
    if (word == 0) continue;
    for (int b = first; b < first + 8; ++b)
      if (flags[b]) found.push_back(b);
    std::memset(flags + first, 0, 8);
  }
}

}  // namespace mssc
