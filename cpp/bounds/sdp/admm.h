// ADMM for the Peng-Wei relaxation, between the spectral set and the polyhedron of cuts and dense rows.
// The cost sits on the polyhedron's side, so far pairs and cannot-links leave no large number in the state.
#pragma once

#include "bounds/sdp/block.h"

namespace mssc {

template <class Real>
class Admm {
 public:
  explicit Admm(NodeTask& task);

  // One iteration. False if the numbers have broken down.
  bool step();

  // Drops the block's cuts that no longer bind, and adds these.
  void renew_cuts(int block, const Cuts& fresh);

  // Moves the penalty towards the one under which primal and dual would have travelled equally far since
  // the last call.
  void balance_penalty();

  // Makes the iterations see a cost that is higher by `amount` times the matrix of these labels.
  // Estimates and dual points stay those of the true cost. `renew_cuts` must follow.
  // It does nothing if the task has a charge, which takes the surcharge's place.
  void set_surcharge(const Labels& labels, double amount);

  // Adds directions that the tracked eigenvectors have missed, and tracks more spare ones from now on.
  void widen(int block, const std::vector<double>& vectors) { blocks_[block].widen(vectors); }

  // Refines more of the eigenvectors in each iteration, for when their errors are what holds the bound back.
  void track_closely();

  // Estimates the bound after `steps` refinements of the dual matrices' eigenvectors. It errs upwards.
  double estimate(int steps);

  double last_estimate() const { return estimate_; }
  double work() const;
  const BlockLayout& layout() const { return layout_; }

  // The dual point behind the last estimate.
  DualPoint dual_point() const;

  // The last spectral iterates, unweighted: each block's Z = F F'.
  std::vector<Dense<float>> solution_factors() const;

  std::shared_ptr<WarmStart> release();

 private:
  template <class Body>
  void for_blocks(const Body& body);

  const Problem& problem_;
  const Charge* charge_;
  BlockLayout layout_;
  int side_by_side_;  // threads for the blocks, where each is too small to use them itself
  std::vector<AdmmBlock<Real>> blocks_;
  std::optional<DenseRows<Real>> dense_;
  double estimate_ = 0;
};

}  // namespace mssc
