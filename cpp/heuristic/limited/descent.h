// From centers to a local optimum under limits and outliers. Lloyd's steps assign the points by prices, which
// may leave the limits broken by a point or so. Chains of moves then repair that, and polish the result.
#pragma once

#include "base/random.h"
#include "heuristic/limited/flow.h"
#include "heuristic/local_search.h"

namespace mssc::limited {

class Descent {
 public:
  // Without prices it starts from none. `assign` or `set_labels` must follow.
  Descent(const Bins& bins, Centers centers, Prices prices, int threads);

  // Starts from these labels. They may break anything but the points' standing.
  void set_labels(Labels labels) { partition_.set_labels(std::move(labels), effort_); }

  // Assigns the points to the centers as they are. False, and of no further use, after a stop.
  // If it must `insist`, it only hurries then.
  bool assign(const Control& control, bool insist = false);

  // The same until the prices have settled, so that they solve the assignment LP's dual, or nearly.
  void settle_prices(const Control& control);

  // Lloyd's steps. False if it gave up on the goal.
  bool relax(const Control& control, Goal goal);

  // Makes the labels feasible, unless the problem is divisible. False if that fails.
  bool repair(const Control& control, bool insist = false);

  // Improves feasible labels.
  void polish(const Control& control);

  // Tries this many random changes to feasible labels, where the rounding or the means' moves matter.
  void kick(int times, Random& random, const Control& control);

  double cost() const { return bins_->divisible ? partition_.priced_cost(prices_) : partition_.cost; }
  const Partition& partition() const { return partition_; }
  const Prices& prices() const { return prices_; }

  // The work done since the last call.
  double take_work() { return std::exchange(effort_.work, 0); }

 private:
  bool gather(Reach reach, const Control& control);
  bool step(int sweeps, const Control& control);
  bool step_by_quotas(Reach reach, const Control& control);
  bool round_with_room(const Control& control);
  bool follow_border(double tolerance, const Control& control);
  bool has_gained(double before, double tolerance) const;
  bool gather_for_chains(const Control& control);
  int improve_by_chains(const Control& control);
  void follow_means(double stride);
  void price_outliers();
  void part_links(const Control& control);

  const Bins* bins_;
  Centers centers_;
  Prices prices_;
  Partition partition_;
  Border border_;
  Flow flow_;
  Effort effort_;
  double share_;   // of the points, for the next border
  int moved_ = 0;  // points, since the last pass
  int wild_ = 0;   // passes that have offered arbitrary bins
};

}  // namespace mssc::limited
