// The box search's inner loops: what a list of points can add to the gain of a center inside a box.
#pragma once

#include <cstddef>

#include "base/rounding.h"
#include "base/simd.h"

namespace mssc {

// Blocks of kLanes points: each coordinate, then the prices, then the weights. Spare lanes are zero.
struct Terms {
  static std::size_t block_size(int d) { return static_cast<std::size_t>(d + 2) * kLanes; }
  const double* data;
  int blocks;
};

// A cluster whose mean is the middle plus e costs its weight times (1 - follow)^2 |e|^2 less than it would
// around the middle plus follow * e. So it gains at most what its terms do if each squared distance is
//   central - 2 follow (x - middle) . e - boost.
// These vary `follow` times as much as the true ones, which leaves chords far less room.
struct Box {
  bool follows() const { return follow < 1; }
  double boost() const { return (1 - 2 * follow) * radius; }

  double *low, *high, *middle, *half;  // `half` reaches past both faces by more than an offset can round
  double radius = 0;                   // squared
  double follow = 1;                   // at most 1/2, or 1 for the true distances
};

// The squared distances from some points to the nearest and farthest places in a box, and to its middle.
template <int kPoints = kLanes>
struct Ranges {
  MSSC_INLINE Ranges(const double* points, int d, const Box& box) {
    double slant[kPoints] = {};
    for (int t = 0; t < d; ++t) {
      const double middle = box.middle[t], half = box.half[t], *x = points + t * kPoints;
#pragma omp simd
      for (int i = 0; i < kPoints; ++i) {
        const double offset = std::abs(x[i] - middle), outside = positive(offset - half);
        near[i] += outside * outside;
        central[i] += offset * offset;
        slant[i] += offset * half;
      }
    }
    const double boost = box.boost(), twice = 2 * box.follow;
#pragma omp simd
    for (int i = 0; i < kPoints; ++i) {
      far[i] = central[i] + 2 * slant[i] + box.radius;
      first[i] = twice < 2 ? central[i] - boost - twice * slant[i] : near[i];
      last[i] = twice < 2 ? central[i] - boost + twice * slant[i] : far[i];
    }
  }
  double near[kPoints] = {}, central[kPoints] = {}, far[kPoints];
  double first[kPoints], last[kPoints];  // the range of what the box puts in the distance's place
};

// The least line above max(0, t) for t from `least` to `most` is slope * (t + rise).
struct Chord {
  MSSC_INLINE Chord(double least, double most)
      : rise(positive(-least)), slope(positive(most) / (positive(most) + rise + kUnderflow)) {}
  double rise, slope;
};

// value + 2 pull . e - weight |e|^2, where e is the center's offset from the middle of a box.
struct Quadratic {
  double value, weight, *pull;
};

// Of the undecided terms in a box.
struct Doubts {
  double weight = 0;
  double looseness = 0;  // about what their chords would add to the gain, with the true distances
};

// Sorts the terms by their sign over the box. Positive ones are added to `sure`, and the chords of the
// undecided ones to `chords`. marks[i] becomes a term's weight if it is undecided, and otherwise 0. Returns
// how many are undecided.
int classify(Terms terms, int d, const Box& box, Quadratic& sure, Quadratic& chords, Doubts& doubts,
             double* marks);

// The undecided terms' gain at a center.
double probe(Terms terms, int d, const double* center, const double* marks);

// Copies the lanes with a positive mark from blocks of `size` numbers to `out`. `places` has room for all
// lanes. Returns the number of blocks written.
int keep_marked(const double* data, int blocks, std::size_t size, const double* marks, int* places,
                double* out);

}  // namespace mssc
