// One block's share of the ADMM: its two projections, and its part of the bound. admm.h explains the calls.
#pragma once

#include "bounds/sdp/cut_pool.h"
#include "bounds/sdp/dense_rows.h"
#include "bounds/sdp/safe_bound.h"
#include "bounds/sdp/subspace.h"
#include "bounds/sdp/tuning.h"

namespace mssc {

template <class Real>
class AdmmBlock {
 public:
  AdmmBlock(NodeTask& task, const BlockLayout& layout, int number, Iterate<Real> start, Symmetric<Real> cost);

  bool step();

  // Puts these terms on the cost in place of the last, and projects on the polyhedron again. They must last
  // until the next call.
  void reprice(const CostTerms<Real>& terms);

  void renew_cuts(const Cuts& fresh);

  // Adds the squares of how far a sample of the entries has moved since the last call.
  void add_travel(double& primal, double& dual);
  void scale_penalty(double factor);

  // Points with the label k bear none.
  void set_surcharge(const Labels& labels, double amount);

  void widen(const std::vector<double>& vectors);
  void track_closely() { active_share_ = std::min(1.0, active_share_ + sdp::kActiveShare); }

  void estimate(int steps);
  double last_estimate() const { return estimate_; }
  DualBlock dual_block() const;
  Dense<float> solution_factor() const;
  Iterate<Real> release();

  const Iterate<Real>& iterate() const { return at_; }
  const StiffDiagonal<Real>& diagonal() const { return diagonal_; }
  Real unclipped_diagonal(int i) const { return pool_.diagonal(i); }  // of Y, under limits
  Real cost_step() const { return static_cast<Real>(at_.unit / at_.rho); }
  int threads() const { return threads_; }
  double work() const { return work_; }

 private:
  int rank() const { return factor_.columns; }
  const Symmetric<Real>& seen_cost() const { return priced_.n > 0 ? priced_ : cost_; }
  bool project_spectral();
  void project_again();
  void set_diagonal_cost(int i);
  void set_stiffness(int i, double stiffness);
  void add_surcharge(Real sign);
  Real surcharge(int i, int j) const {
    return charge_[i] * charge_[j] * (charged_[i] == charged_[j] ? 1 : 0);
  }
  void copy_dual();
  int rounded(int width) const { return cost_.n >= sdp::kWholeTiles ? padded(width) : width; }

  const Problem& problem_;
  int wanted_;  // eigenvalues of 1, beyond that of the fixed vector
  int threads_;
  bool crowded_;           // limits can raise any diagonal entry, and so many eigenvalues, to the threshold
  bool rough_;             // whether single precision serves for estimates
  bool surcharge_counts_;  // as part of the true cost, because it is the task's charge
  Iterate<Real> at_;
  Symmetric<Real> cost_;  // with the surcharge, in the iterate's unit, and over the stiffness on the diagonal
  Symmetric<Real> priced_;  // the same with the terms, if they reach beyond the diagonal
  const CostTerms<Real>* terms_ = nullptr;
  Labels charged_;  // entry (i, j) has the surcharge charge_i charge_j if these labels agree
  std::vector<Real> charge_;
  StiffDiagonal<Real> diagonal_;
  std::vector<int> light_rows_;
  Subspace<Real> primal_space_;
  CutPool<Real> pool_;
  Dense<Real> factor_;                     // the weighted Z = factor factor'
  Dense<Real> flipped_;                    // the transposes of its bands, one below the other
  Aligned<Real> last_primal_, last_dual_;  // samples
  double active_share_ = sdp::kActiveShare;
  int spare_;  // eigenvectors tracked beyond the rank
  double recent_rank_;
  double level_ = 0;  // the least eigenvalue that the last projection used
  int steps_ = 0;
  double work_ = 0;

  Symmetric<Real> negated_dual_;  // -G / rho
  std::optional<Subspace<Real>> dual_space_;
  std::vector<double> dual_values_;
  double estimate_ = 0;
  bool dual_is_current_ = false;
};

}  // namespace mssc
