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

// Starts at the incumbent, with the dual matrix that would prove it optimal if its clusters lay far apart.
template <class Real>
Iterate<Real> start_at_incumbent(NodeTask& task);

// Carries a parent's iterate to a child in which its point i has become point groups[i].
template <class Real>
Iterate<Real> inherit(const Iterate<Real>& parent, const Problem& problem, const Labels& groups);

}  // namespace mssc
