// The box search's inner loops: what a list of points can add to the gain of a center inside a box.
#pragma once

#include <cstddef>

#include "base/simd.h"

namespace mssc {

// Blocks of kLanes points: each coordinate, then the prices, then the weights. Spare lanes are zero.
struct Terms {
  static std::size_t block_size(int d) { return static_cast<std::size_t>(d + 2) * kLanes; }
  const double* data;
  int blocks;
};

struct Box {
  double *low, *high, *middle;
};

// The squared distances from a block's points to the nearest and farthest places in a box, and to its middle.
struct Ranges {
  MSSC_INLINE Ranges(const double* block, int d, const Box& box) {
    for (int t = 0; t < d; ++t) {
      const double low = box.low[t], high = box.high[t], middle = box.middle[t], *x = block + t * kLanes;
      MSSC_LANES(i) {
        const double below = low - x[i], above = x[i] - high;
        const double outside = positive(greater(below, above)), across = lesser(below, above);
        near[i] += outside * outside;
        far[i] += across * across;
        central[i] += (x[i] - middle) * (x[i] - middle);
      }
    }
  }
  double near[kLanes] = {}, far[kLanes] = {}, central[kLanes] = {};
};

// value + 2 pull . e - weight |e|^2, where e is the center's offset from the middle of a box.
struct Quadratic {
  double value, weight, *pull;
};

// Sorts the terms by their sign over the box. Positive ones are added to `sure`, and the chords of the
// undecided ones to `chords`. marks[i] becomes a term's weight if it is undecided, minus that if it is
// positive, and otherwise 0. Returns how many are undecided.
int classify(Terms terms, int d, const Box& box, Quadratic& sure, Quadratic& chords, double* marks);

// Returns the undecided terms' gain at a center. Unless `up` is null, adds their weights times how far they
// lie above the box's low faces to it, and the mirror image to `down`.
double probe(Terms terms, int d, const Box& box, const double* center, const double* marks, double* up,
             double* down);

// Copies the lanes with a positive mark from blocks of `size` numbers to `out`. `places` has room for all
// lanes. Returns the number of blocks written.
int keep_marked(const double* data, int blocks, std::size_t size, const double* marks, int* places,
                double* out);

}  // namespace mssc
