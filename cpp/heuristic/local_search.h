// A clustering that improves itself by single-point (Hartigan) moves.
#pragma once

#include <variant>

#include "heuristic/box_sweep.h"
#include "heuristic/row_sweep.h"
#include "heuristic/tuning.h"

namespace mssc {

// When a descent may end short of a local optimum.
struct Goal {
  double rival = kInfinity;               // a cost to beat
  double hope = 0;                        // passes at the present rate that beating it may take
  double tolerance = tuning::kFinalGain;  // the relative gain that does not earn another full pass over rows
};

class LocalSearch {
 public:
  // Without blocks it works on the rows. Only with the problem's own k does it meet the cannot-links.
  LocalSearch(const Problem& problem, const Blocks* blocks, int k, int threads);

  // Starts from labels that meet the cannot-links. Empty clusters are filled.
  void set_labels(const Labels& labels);

  // Puts a center elsewhere, or all of them. `reassign` must follow.
  void move_center(int cluster, const double* position);
  void move_centers(const Centers& centers);

  // One Lloyd step around the centers that were put elsewhere. False, and of no further use, if it is stopped
  // or the cannot-links dead-end.
  bool reassign(const Control& control);

  void pass(const Control& control);
  void descend(const Control& control, Goal goal = {});

  // Removes the drift of the running sums.
  void refresh();

  double cost() const { return clusters_.total_cost(); }
  const Clusters& clusters() const { return clusters_; }

  // The work done since the last call.
  double take_work() { return std::exchange(clusters_.effort.work, 0); }

 private:
  bool constrained() const;
  void force(int slot, int to);
  void fill_empty();

  Clusters clusters_;
  std::variant<RowSweep, BoxSweep> sweep_;
};

}  // namespace mssc
