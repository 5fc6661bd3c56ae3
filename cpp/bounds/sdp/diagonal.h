// A larger penalty on the diagonal. A star cut adds its multiplier to its apex's diagonal entry, which so has
// to travel as far as a whole row together. Under one penalty that takes about n / k iterations.
#pragma once

#include "linalg/dense.h"

namespace mssc {

// If entry i has K times the penalty, the spectral projection of R is the plain projection of a matrix M that
// differs only on the diagonal, where M_ii = Z_ii + K (R_ii - Z_ii). Z is the unknown result, so Z_ii is
// predicted from the last iteration. The prediction is exact once the iterations have converged.
template <class Real>
class StiffDiagonal {
 public:
  // With `crowded`, it expects the points' own eigenvectors to come and go.
  explicit StiffDiagonal(int n, bool crowded = false) : entries_(n), crowded_(crowded) {}

  // The factor K.
  double operator[](int i) const { return entries_[i].stiffness; }

  // The weighted Z_ii of the last projection.
  double projected(int i) const { return entries_[i].z; }

  // Turns R into M.
  void before_projection(Symmetric<Real>& reflected);

  // Turns M into R again, and learns from Z = factor factor', whose eigenvectors lead the basis.
  void after_projection(Symmetric<Real>& reflected, const Dense<Real>& factor, const Dense<Real>& basis);

  // The largest K for which the prediction is stable.
  double stable_stiffness(int i) const;

  void set_stiffness(int i, double stiffness) { entries_[i].stiffness = stiffness; }

  // Follows a change of the common penalty.
  void scale_penalty(double factor) {
    for (Entry& entry : entries_) entry.m = entry.z + (entry.m - entry.z) / factor;
  }

 private:
  struct Entry {
    double stiffness = 1;
    double r = 0, m = 0, z = 0;
    double leverage = 1;  // the point's share in Z's range, which is about the slope of Z_ii in M_ii
  };
  std::vector<Entry> entries_;
  bool crowded_;
  bool has_learnt_ = false;
};

}  // namespace mssc
