// One node, as a bound sees it. All costs here are those of the node's own, reduced problem.
#pragma once

#include "bounds/charge.h"
#include "bounds/job.h"
#include "heuristic/incumbent.h"
#include "model/reduction.h"

namespace mssc {

// A bound's state at a parent, from which its children start. Losing it only costs time.
struct WarmStart {
  virtual ~WarmStart() = default;
  virtual std::size_t bytes() const = 0;
  std::vector<int> first_row;  // of the parent's groups
};

struct NodeTask {
  const Reduction& node;
  const Reduction& root;  // the incumbent clusters this problem's points
  Incumbent& incumbent;
  const Control& control;
  double gap;
  int depth, threads;
  Random random;
  const WarmStart* warm = nullptr;
  LpSolver solve_lp = {};
  std::function<void(double, Evidence)> publish = {};
  JobRunner run_jobs = {};
  Parts parts = {};                                   // those that the node's bound rests on at the start
  double work_limit = kInfinity;                      // of one attempt, by a bound that may not suit the data
  double budget_left = kInfinity;                     // of the whole search
  std::function<void(double)> spend = [](double) {};  // hears of all work, and may stop the search
  double proven = 0;
  bool may_branch = false;         // whether the node's children would be searched
  const Charge* charge = nullptr;  // for the SDP alone. Every cost and bound here then includes it
  std::function<void(const Labels&)> overhear = [](const Labels&) {};  // gets all that `propose` does
  std::vector<CenterCount> counts = {};                                // that the branches above have decided
  double blur = 0;  // with those: the most by which rounding can misplace a mean along a unit axis

  const Problem& problem() const { return node.problem; }

  // The incumbent's cost, and what of it is left for this node's points.
  double total() const { return incumbent.best()->cost + root.constant; }
  double upper() const { return total() - node.constant; }

  double allowance() const { return gap * total(); }

  // The bound that closes the node.
  double goal() const;

  bool closed() const { return proven >= goal(); }

  // Records a bound that is safe under rounding.
  void prove(double bound, Evidence evidence);

  // The incumbent's nearest counterpart at this node. It may break any condition, or leave clusters empty.
  Labels incumbent_labels() const;

  bool holds_incumbent() const;

  // A clustering of the node's points, as one of the root's.
  Labels labels_at_root(const Labels& labels) const;

  // Hands the heuristic a clustering of the node's points, which need not be feasible.
  void propose(Labels labels);

  // For each group of the warm start's node, the group here that holds it.
  Labels inherited_groups() const;
};

// The share of the gap that a bound may leave. The rest is for rounding, and for the checker's.
constexpr double kGapShare = 0.98;

// The finest gap that the search aims for: rounding takes up much of anything less.
constexpr double kFinestGap = 1e-8;

}  // namespace mssc
