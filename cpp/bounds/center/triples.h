// Cuts for the center bound. Of any three points, at most one cluster holds two or more. So a center that
// takes two may be charged a toll, and the bound gives each toll back once. The triples share no point.
#pragma once

#include <array>

#include "model/blocks.h"

namespace mssc {

struct Triple {
  std::array<int, 3> points;
  double toll = 0;
  bool operator==(const Triple&) const = default;
};

// The triples at fixed prices, laid out for finding what a center loses to them.
class Tolls {
 public:
  // A block holds kLanes triples: for each of their points the coordinates, prices and weights; then the
  // tolls.
  static std::size_t block_size(int d) { return static_cast<std::size_t>(3 * d + 7) * kLanes; }

  // Puts the triples in k-d tree order, which keeps the blocks small.
  static void sort(std::vector<Triple>& triples, const Points& points);

  // `prices` is by the slots of `blocks`.
  Tolls(const std::vector<Triple>& triples, const Blocks& blocks, const Aligned<double>& prices);

  int dimension() const { return d_; }
  int count() const { return count_; }
  const double* block(int b) const { return data_.data() + b * block_size(d_); }

  // The blocks in which the center may reach two points of a triple.
  void list_near(const double* center, std::vector<int>& near) const;

  // The terms of a block's points at a center.
  static MSSC_INLINE void terms(const double* block, int d, const double* center,
                                double (*__restrict out)[kLanes]) {
    const double* point = block;
    for (int p = 0; p < 3; ++p, point += (d + 2) * kLanes) {
      double distance[kLanes] = {};
      for (int t = 0; t < d; ++t) {
        const double *x = point + t * kLanes, c = center[t];
        MSSC_LANES(i) distance[i] += (x[i] - c) * (x[i] - c);
      }
      MSSC_LANES(i) out[p][i] = point[d * kLanes + i] - point[(d + 1) * kLanes + i] * distance[i];
    }
  }

  // Returns what the center loses in the `near` blocks. The points that it gives up come off `weight`, and
  // their weighted differences from the center off `pull`.
  double deduct(const double* center, const std::vector<int>& near, double& weight, double* pull) const;

 private:
  int d_, count_;
  Aligned<double> data_;
  Aligned<double> low_, high_;  // d x padded(count): the centers that may reach two points of a triple
};

}  // namespace mssc
