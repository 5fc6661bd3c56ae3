// Chooses the bounds that suit a problem, and shares a node's work between them.
#pragma once

#include "bounds/bound.h"

namespace mssc {

class Schedule {
 public:
  // Takes the bounds of these stages that support the problem, suit it, and fit in memory.
  Schedule(const Survey& survey, std::initializer_list<Stage> stages);

  // Gives up if every bound does; otherwise `used` says which answered. Nodes may call it side by side.
  Outcome solve(NodeTask& task, const Bound*& used) const;

  // Later nodes start with this bound.
  void prefer(const Bound* bound);

  double node_bytes() const { return node_bytes_; }

 private:
  struct Entry {
    const Bound* bound;
    Attempter begin;
    Worth worth;
  };
  struct Runner;

  std::vector<Entry> entries_;
  double node_bytes_ = 0;
  bool short_of_memory_ = false;
  bool large_;  // then the root's bounds take turns, and the heuristic with them
};

}  // namespace mssc
