// The points that one center takes under the limits, and what it gains by them.
#pragma once

#include "bounds/center/limited/knapsack.h"

namespace mssc {

// What selections need of some prices. Threads can share it.
struct Market {
  Market(const Dual& priced, const Aligned<double>& at);

  const Dual& dual;
  const Aligned<double>& prices;
  Horizon horizon;
  Aligned<double> steepness;  // by slot: the reciprocal of the scale
  double mean_scale = 0;
};

// When a selection may stop. Gains are without the kind's base.
struct Finish {
  double softness;              // to start with, as in Aim
  double precision;             // of the gain
  double enough = -kInfinity;   // a gain this low needs no improving,
  double hopeless = kInfinity;  // nor does one that is surely this high
};

class Selection {
 public:
  // Each thread needs a Selection of its own.
  explicit Selection(const Market& market);

  // Finds the column's multipliers, with `boost` taken off each squared distance. Its exclusions stand, and
  // it gets more where cannot-links need them.
  Tally choose(Column& column, double boost, const Finish& finish);

  // The same without a boost and to the dual's precision. It sets the column's gain.
  void measure(Column& column, double softness);

  // After either: sets the column's weight and grain, and for each coordinate the weighted sum of the taken
  // points' differences from its center. Unless `squares` is null, that of their squares too.
  void weigh(Column& column, double* pull, double* squares = nullptr);

  // The points with a positive term at the column's center and multipliers, but for its exclusions.
  std::vector<int> members(const Column& column);

  // The blocks with a term above -margin for multipliers within `reach` of the column's.
  void gather(const Column& column, double boost, double reach, double margin, Reachable& out);

  double work() const { return work_ + knapsack_.work; }

 private:
  Tally sharpen(Column& column, double boost, const Finish& finish);
  bool resolve_conflicts(Column& column, double boost);

  const Market& market_;
  const Dual& dual_;
  Knapsack knapsack_;
  Reachable reachable_;
  std::vector<double> terms_;
  Aligned<double> lanes_;
  double softness_ = 1, work_ = 0;
};

}  // namespace mssc
