// The branch-and-bound tree: its decisions, each node's bound, and the queue of open nodes.
#pragma once

#include <set>

#include "bounds/bound.h"

namespace mssc {

// Branch t splits `node` into node 2t + 1, where the rows are together, and node 2t + 2, where they are
// apart.
struct Branch {
  int node;
  Pair rows;
};

class Tree {
 public:
  // `bounds` has an entry for the root and two for each branch.
  explicit Tree(std::vector<Branch> branches = {}, std::vector<double> bounds = {0});

  double bound(int node) const { return bounds_[node]; }
  double lower_bound() const;  // over all leaves
  int open_count() const { return static_cast<int>(open_.size()); }
  const std::vector<Branch>& branches() const { return branches_; }
  double bytes() const { return 200.0 * branches_.size(); }

  // Adds the decisions that lead to a node, and returns its depth.
  int add_decisions(int node, Constraints& constraints) const;

  // The open nodes with the least bounds, after closing those that reach the cutoff. They stay open.
  std::vector<int> best_open(int count, double cutoff);

  void raise(int node, double bound);
  void close(int node);
  void split(int node, Pair rows, const std::shared_ptr<const WarmStart>& warm);

  std::shared_ptr<const WarmStart> warm_start(int node) const;
  // Drops the warm starts of the nodes that are last in line until the rest fit.
  void trim_warm_starts(double bytes);

 private:
  void forget_warm_start(int node);

  std::vector<Branch> branches_;
  std::vector<double> bounds_;
  std::set<std::pair<double, int>> open_;
  double closed_bound_ = kInfinity;
  std::map<int, std::shared_ptr<const WarmStart>> warm_;
  double warm_bytes_ = 0;
};

}  // namespace mssc
