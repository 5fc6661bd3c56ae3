// Solves subsets as jobs of their own, by the bound that suits them.
#pragma once

#include "bounds/bound.h"
#include "bounds/subsets/balance.h"

namespace mssc::subsets {

class Solver {
 public:
  Solver(NodeTask& task, const Settings& settings) : task_(task), settings_(settings) {}

  // Work is judged against that of the rung before.
  void start_rung() { rung_work_ = table_work_; }

  // In few dimensions the center bound costs no more for each point on wide subsets than on narrow ones, and
  // those hardly overfit. This tries it on a sample, and takes it if it beats the SDP. Its work grows so
  // slowly with the precision that it may lower `target`, down to `finest`.
  void probe(const Part& sample, double& target, double finest);

  // Each to a gap that leaves about `target` with their overfit.
  Parts solve(Balanced table, double target);

  bool is_wide() const { return wide_; }
  double table_work() const { return table_work_; }  // for each point of the last table
  double work() const { return work_; }

 private:
  Job job_for(const Subset& subset, bool wide, double gap, double work_limit) const;

  NodeTask& task_;
  const Settings& settings_;
  bool wide_ = false;
  double work_ = 0, table_work_ = 0, rung_work_ = 0;
};

}  // namespace mssc::subsets
