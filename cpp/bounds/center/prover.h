// Turns a dual's prices into a proven bound for its node.
#pragma once

#include "bounds/bound.h"
#include "bounds/center/box_search.h"
#include "bounds/center/frame.h"
#include "bounds/center/levelling.h"

namespace mssc {

class CenterProver {
 public:
  CenterProver(NodeTask& task, const Dual& dual, const Frame& frame)
      : task_(task), dual_(dual), frame_(frame) {}

  // Searches the boxes for a bound within `slack` of the guess, or for one that closes the node. It also
  // notes where centers gain no more than `margin` less than the known ones. False if it cannot finish.
  bool prove(const Levelling& prices, double slack, double margin);

  // The same, but it settles for `slack` even if less would close the node.
  bool prove_roughly(const Levelling& prices, double slack);

  // Fills `found` by a quick search that proves nothing. It looks for gains more than `slack` above the
  // pool's mean, and notes those down to `margin` below it.
  void skim(double slack, double margin, double caution);

  double last_work() const { return last_work_; }
  // Takes note of a search that has ended, here or at the parent. In many dimensions only the first is a
  // gamble.
  void earn(double work);

  double work() const { return work_; }
  bool was_surprised() const { return surprised_; }

  std::vector<Column> found;  // by the last search: starts for mean shift

 private:
  bool search(const BoxGoal& goal);
  Evidence evidence(BoxProof& proof) const;

  NodeTask& task_;
  const Dual& dual_;
  const Frame& frame_;
  BoxRecord record_;
  double work_ = 0, last_work_ = 0;
  bool surprised_ = false;  // by a center that gains more than the known ones
};

}  // namespace mssc
