// ADMM for the Peng-Wei relaxation, between the spectral set and the polyhedron of cuts.
// The cost sits on the polyhedron's side, so far pairs and cannot-links leave no large number in the state.
#pragma once

#include "bounds/sdp/cut_pool.h"
#include "bounds/sdp/iterate.h"
#include "bounds/sdp/safe_bound.h"
#include "bounds/sdp/subspace.h"
#include "bounds/sdp/tuning.h"

namespace mssc {

template <class Real>
class Admm {
 public:
  Admm(NodeTask& task, Start<Real> start);

  // One iteration. False if the numbers have broken down.
  bool step();

  // Drops the cuts that no longer bind, and adds these.
  void renew_cuts(const Cuts& fresh);

  // Moves the penalty towards the one under which primal and dual would have travelled equally far since
  // the last call.
  void balance_penalty();

  // Makes the iterations see a cost that is higher by `amount` times the matrix of these labels.
  // Estimates and dual points stay those of the true cost.
  // `renew_cuts` must follow.
  void set_surcharge(const Labels& labels, double amount);

  // Adds directions that the tracked eigenvectors have missed, and tracks more spare ones from now on.
  void widen(const std::vector<double>& vectors);

  // Refines more of the eigenvectors in each iteration, for when their errors are what holds the bound back.
  void track_closely() { active_share_ = std::min(1.0, active_share_ + sdp::kActiveShare); }

  // Estimates the bound after `steps` refinements of the dual matrix's eigenvectors. It errs upwards.
  double estimate(int steps);

  double last_estimate() const { return estimate_; }
  double work() const { return work_; }

  // The dual point behind the last estimate.
  DualPoint dual_point() const;

  // The last spectral iterate, unweighted: Z = F F'.
  Dense<float> solution_factor() const;

  std::shared_ptr<Iterate<Real>> release();

 private:
  int rank() const { return factor_.columns; }
  Real cost_step() const { return static_cast<Real>(at_.unit / at_.rho); }
  bool project_spectral();
  void scale_penalty(double factor);
  void set_stiffness(int i, double stiffness);
  void add_surcharge(Real sign);
  Real surcharge(int i, int j) const {
    return charge_[i] * charge_[j] * (charged_[i] == charged_[j] ? 1 : 0);
  }
  void copy_dual();
  int rounded(int width) const { return cost_.n >= sdp::kWholeTiles ? padded(width) : width; }

  const Problem& problem_;
  int threads_;
  bool rough_;  // whether single precision serves for estimates
  Iterate<Real> at_;
  Symmetric<Real> cost_;  // with the surcharge, in the iterate's unit, and over the stiffness on the diagonal
  Labels charged_;        // entry (i, j) has the surcharge charge_i charge_j if these labels agree
  std::vector<Real> charge_;
  StiffDiagonal<Real> diagonal_;
  std::vector<int> light_rows_;
  Subspace<Real> primal_space_;
  CutPool<Real> pool_;
  Dense<Real> factor_, flipped_;           // the weighted Z = factor factor'
  Aligned<Real> last_primal_, last_dual_;  // samples
  double active_share_ = sdp::kActiveShare;
  int spare_;  // eigenvectors tracked beyond the rank
  double work_ = 0;

  Symmetric<Real> negated_dual_;  // -G / rho
  std::optional<Subspace<Real>> dual_space_;
  std::vector<double> dual_values_;
  double estimate_ = 0;
  bool dual_is_current_ = false;
};

}  // namespace mssc
