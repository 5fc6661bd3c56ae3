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
  bool short_of_memory() const { return short_of_memory_; }

 private:
  struct Entry {
    const Bound* bound;
    Attempter begin;
    double work_limit;
  };

  std::vector<Entry> entries_;
  double node_bytes_ = 0;
  bool short_of_memory_ = false;
};

}  // namespace mssc
