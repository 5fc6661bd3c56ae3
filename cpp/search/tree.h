// The one proof tree. It holds the incumbent and every claim, and alone says what is proven.
// Any thread may call any method.
#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <set>

#include "bounds/node.h"

namespace mssc {

// Some leaves, with the paths to them as a tree of its own.
struct Cutting {
  Proof proof;             // with a claim for each leaf, and no other
  std::vector<int> nodes;  // the whole tree's number for each of its nodes
};

class Tree {
 public:
  using HistoryRow = std::array<double, 4>;  // seconds, objective, lower bound, nodes

  Tree(const Reduction& root, double gap, const Control& clock);

  // Takes a clustering of the root's points if `objective`, its cost on the rows, is the least so far.
  // This and `prove` throw std::logic_error if a node's bound exceeds the cost of a clustering in it.
  void adopt(std::shared_ptr<const Clustering> found, double objective);
  void prove(Claim claim);

  // Starts from a record. Without `every_leaf`, only the leaves that have a claim are opened.
  void restore(const Proof& proof, bool every_leaf);

  // The open leaves with the least bounds, after closing those that reach the cutoff. They stay open.
  std::vector<int> best_open(int count);
  void close(int leaf);
  void split(int leaf, Question question, const std::shared_ptr<const WarmStart>& warm);
  void postpone(int leaf, const std::shared_ptr<const WarmStart>& warm);
  void count(std::int64_t nodes, double work);

  // Takes the best leaves off the queue, until `graft` brings back what was found below them.
  Cutting hand_out(int count);
  void graft(const Cutting& cutting, const Proof& grown, bool reopen);

  // Adds the decisions that lead to a node, and returns its depth.
  int add_decisions(int node, Constraints& constraints) const;

  std::shared_ptr<const WarmStart> warm_start(int node) const;
  // Drops the warm starts of the leaves that are last in line until the rest fit.
  void trim_warm_starts(double bytes);

  std::shared_ptr<const Clustering> best() const { return read(best_); }
  Progress progress() const { return read(progress_); }
  std::vector<HistoryRow> history() const { return read(history_); }
  Parts root_parts() const;
  Proof proof() const;  // only the claims that some leaf relies on
  std::size_t branch_count() const;

 private:
  struct Node {
    double claimed = 0;  // by its own evidence
    double proven = 0;   // the same, or the least over its children if that is more
    std::shared_ptr<Evidence> evidence;
    std::shared_ptr<const WarmStart> warm;
    int first_child = 0;  // 0 for a leaf
  };

  template <class T>
  T read(const T& member) const {
    const std::lock_guard lock(mutex_);
    return member;
  }
  int parent(int node) const { return branches_[(node - 1) / 2].node; }
  double bound(int node) const;
  double cutoff() const { return progress_.objective * (1 - kGapShare * gap_); }
  int add_children(int leaf, Question question);
  void forget_warm_start(int node);
  void check_and_record();

  const Reduction& root_;
  double gap_;
  const Control& clock_;
  mutable std::recursive_mutex mutex_;
  std::vector<Branch> branches_;
  std::vector<Node> nodes_;
  std::set<std::pair<double, int>> open_;  // leaves, by their bounds
  int handed_out_ = 0;
  double warm_bytes_ = 0;
  std::shared_ptr<const Clustering> best_ = std::make_shared<const Clustering>();
  std::optional<Witness> witness_;  // of `best_`
  Progress progress_;
  std::vector<HistoryRow> history_;
};

}  // namespace mssc
