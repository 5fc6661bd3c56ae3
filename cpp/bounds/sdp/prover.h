// Decides when the ADMM's estimate is worth a factorisation, and how much of it to claim.
#pragma once

#include "bounds/sdp/admm.h"

namespace mssc {

template <class Real>
class Prover {
 public:
  Prover(NodeTask& task, Admm<Real>& admm) : task_(task), admm_(admm) {}

  // For when a rough estimate passes the goal. Returns whether the node is closed.
  bool try_to_close();

  // A quick, loose bound, so that a long node shows progress and leaves something behind if it is stopped.
  // With `probe`, it also looks for eigenvectors that the ADMM has missed.
  void report(bool probe);

  // Nearly all that the iterate supports.
  void prove_what_holds(const Control& control);

  double proof_work() const;  // of one factorisation
  double work() const { return work_; }

 private:
  using Factors = std::vector<Scratch<double>>;

  double settle_estimate(double precision, double floor);
  bool prove(DualPoint& dual, double wanted, const Control& control, Factors* factors);
  bool prove_with_slack(DualPoint dual, double slack, const Control& control, Factors* factors);
  void prove_and_probe(DualPoint dual, double slack, const Control& control);

  NodeTask& task_;
  Admm<Real>& admm_;
  double work_ = 0;
};

}  // namespace mssc
