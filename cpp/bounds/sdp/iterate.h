// Where the ADMM stands, and where it starts. Matrices are weighted: entry (i, j) is sqrt(w_i w_j) Z_ij.
#pragma once

#include "bounds/bound.h"
#include "bounds/sdp/cuts.h"
#include "bounds/sdp/layout.h"
#include "linalg/dense.h"

namespace mssc {

// Of one block. With Y the primal matrix, G the dual one and rho the penalty:
template <class Real>
struct Iterate {
  Symmetric<Real> state;      // Y + G / rho
  Symmetric<Real> reflected;  // Y - G / rho
  Dense<Real> basis;          // sqrt(w), normalised, or 0; then the top eigenvectors of `reflected`
  Cuts cuts;                  // with their multipliers over rho
  double rho = 0;
  double unit = 0;  // the first rho, which is the scale of the dual matrix
};

template <class Real>
struct SdpWarmStart : WarmStart {
  std::vector<Iterate<Real>> blocks;
  RowMultipliers multipliers;
  Points points;

  std::size_t bytes() const override {
    std::size_t sum = 8 * (points.x.size() + multipliers.prices.size() + multipliers.limits.size());
    for (const Iterate<Real>& at : blocks)
      sum += (2 * at.state.data.size() + at.basis.data.size()) * sizeof(Real) + 40 * at.cuts.size();
    return sum;
  }
};

constexpr double kForbidden = 1e30;  // the cost of a cannot-link

template <class Real>
struct Start {
  std::vector<Iterate<Real>> blocks;
  RowMultipliers multipliers;
  Symmetric<Real> cost;  // in the iterate's unit
};

// The parent's iterate if the task has one, and otherwise a guess from the incumbent.
template <class Real>
Start<Real> start_node(NodeTask& task, const BlockLayout& layout);

// Points in the clusters of other blocks get the label k.
Labels labels_in_block(Labels labels, const BlockLayout& layout, int block);

}  // namespace mssc
