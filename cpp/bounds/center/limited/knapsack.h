// The best multipliers for one center: the dual of a fractional knapsack, by Newton's method on smoothed
// hinges.
#pragma once

#include "bounds/center/dual.h"

namespace mssc {

// What the points cost a center, in the blocks that it can reach with multipliers near the anchor.
struct Reachable {
  static constexpr double kNever = 1e250;  // the cost of a point that it may not take

  void exclude(int slot);

  std::vector<int> blocks;  // ascending
  Scratch<double> costs;
  std::vector<double> anchor;
  double reach = 0;  // of each multiplier
};

// A center's gain at some multipliers, without its kind's base.
struct Tally {
  double exact;   // at least the gain
  double taken;   // what the smoothed choice of points gains: at most the gain, once the multipliers are best
  double smooth;  // with the hinges rounded off
};

struct Aim {
  double softness;             // the hinges' widths, in their points' scales
  double tolerance;            // of the smoothed gain
  double enough = -kInfinity;  // an exact gain this low needs no improving
};

class Knapsack {
 public:
  // `steepness` has the reciprocal of each slot's scale. Each thread needs a Knapsack of its own.
  Knapsack(const Dual& dual, const Aligned<double>& prices, const Aligned<double>& steepness);

  // Moves the column's multipliers to the least smoothed gain within reach. The first step is at most
  // `radius`.
  Tally minimize(const Reachable& reachable, Column& column, const Aim& aim, double radius);

  // Multipliers that are nearer still to the best than those left by `minimize`, and the gain that they save.
  const std::vector<double>& refined() const { return next_; }
  double saving() const { return saving_; }

  // The terms in one block, the at-th within a center's reach.
  MSSC_INLINE void terms(const Reachable& reachable, int at, const double* multipliers,
                         double* __restrict out) const {
    const int b = reachable.blocks[at];
    const double *price = prices_ + b * kLanes, *cost = &reachable.costs[at * kLanes], *a = loads_.block(b);
    MSSC_LANES(i) out[i] = price[i] - cost[i];
    for (int r = 0; r < loads_.count; ++r)
      if (const double m = multipliers[r]; m != 0) MSSC_LANES(i) out[i] -= m * a[r * kLanes + i];
  }

  // The share that the center takes of each of those points.
  MSSC_INLINE void shares(const Reachable& reachable, int at, const double* multipliers, double softness,
                          double* __restrict out) const {
    const int b = reachable.blocks[at];
    terms(reachable, at, multipliers, out);
    const double *steepness = steepness_ + b * kLanes, sharpness = 1 / softness;
    MSSC_LANES(i) out[i] = lesser(positive(out[i] * (steepness[i] * sharpness) + 0.5), 1.0);
  }

  double work = 0;  // in multiplications

 private:
  // The smoothed gain's derivatives. The curvature covers only the limits that bind.
  struct Slopes {
    std::vector<double> sums, curvature;  // count, and count x count
    std::vector<int> binding;
  };

  template <bool kSingle>
  Tally sum_hinges(const Reachable& reachable, const double* multipliers, double softness, Slopes& slopes);
  Tally tally(const Reachable& reachable, const Kind& kind, const double* multipliers, double softness,
              Slopes& slopes);
  double propose(const Reachable& reachable, const Kind& kind, const double* multipliers, double radius);
  void solve_free(double damping);

  const Loads& loads_;
  const double *prices_, *scales_, *steepness_;
  Slopes here_, there_;
  Scratch<double> shares_, bends_;                      // by entry, with several limits
  std::vector<double> next_, gradient_, least_, most_;  // by limit
  std::vector<int> free_;
  std::vector<double> system_, step_;
  double saving_ = 0;
};

}  // namespace mssc
