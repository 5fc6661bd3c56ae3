// Where the ADMM stands, and where it starts. Matrices are weighted: entry (i, j) is sqrt(w_i w_j) Z_ij.
#pragma once

#include "bounds/bound.h"
#include "bounds/sdp/cuts.h"
#include "linalg/dense.h"

namespace mssc {

// With Y the primal matrix, G the dual one and rho the penalty:
template <class Real>
struct Iterate : WarmStart {
  Symmetric<Real> state;      // Y + G / rho
  Symmetric<Real> reflected;  // Y - G / rho
  Dense<Real> basis;          // sqrt(w), normalised, then the top eigenvectors of `reflected`
  Cuts cuts;                  // with their multipliers over rho
  double rho = 0;
  double unit = 0;  // the first rho, which is the scale of the dual matrix
  Points points;

  std::size_t bytes() const override {
    return (2 * state.data.size() + basis.data.size()) * sizeof(Real) + 40 * cuts.size() +
           8 * points.x.size();
  }
};

constexpr double kForbidden = 1e30;  // the cost of a cannot-link

template <class Real>
struct Start {
  Iterate<Real> iterate;
  Symmetric<Real> cost;  // in the iterate's unit
};

// The parent's iterate if the task has one, and otherwise a guess from the incumbent.
template <class Real>
Start<Real> start_node(NodeTask& task);

}  // namespace mssc
