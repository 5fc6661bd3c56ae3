// A preconditioner for the ascent. Neighbouring columns take nearly the same points, so raising all those
// points' prices at once is far stiffer than any other move. Each such crowd gets a term of rank one.
#pragma once

#include "bounds/center/dual.h"
#include "linalg/lbfgs.h"
#include "linalg/skyline.h"

namespace mssc {

// Columns of the pool, with the mean of how their gains rise along each variable, in the blocks where they
// do.
struct Crowd {
  // Blocks of variables that are not prices come in rising order.
  void add_slope(int variable, float slope);

  std::vector<int> columns;
  std::vector<int> blocks = {};
  Aligned<float> slopes = {};
};

// Groups the columns that have a share, in the order of their first coordinate. They have no slopes yet.
std::vector<Crowd> find_crowds(const Dual& dual);

// For each block of variables, the crowds that have slopes there, and where those begin.
std::vector<std::vector<Pair>> crowds_by_block(const std::vector<Crowd>& crowds, int blocks);

// I + stiffness * sum_j (b_j - b) (b_j - b)', where b_j are the slopes of column j's crowd and b is their
// mean.
class CrowdMetric : public Metric {
 public:
  // Nothing if setting it up would take more than `most_work`.
  static std::optional<CrowdMetric> make(std::vector<Crowd> crowds, int blocks, double stiffness,
                                         double most_work, int threads);

  void solve(float* vector) const override;
  double discount(const float* vector) const override;
  double work() const { return work_; }

 private:
  CrowdMetric(std::vector<Crowd> crowds, Skyline gram, int threads);
  std::vector<double> products(const float* vector) const;
  std::vector<double> weights(std::vector<double> products) const;

  std::vector<Crowd> crowds_;
  Skyline factor_;             // of B B' + diag(1 / (stiffness * columns))
  std::vector<double> level_;  // that matrix's inverse times ones, scaled to add up to 1
  double entries_ = 0;
  int threads_;
  mutable double work_ = 0;
};

}  // namespace mssc
