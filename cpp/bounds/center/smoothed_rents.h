// The regions' part of the smoothed bound: what their rents take from each column's gain.
#pragma once

#include "bounds/center/crowds.h"

namespace mssc {

class SmoothedRents {
 public:
  // `stiffness` is that of the shares, and `softness` a hinge's width in its point's scale.
  SmoothedRents(Dual& dual, const RentPace& pace, double stiffness, double softness, double upper);

  int variables() const { return padded(static_cast<int>(rents_.size())); }

  // Takes the rents' changes off the gains. Returns the most that the rents come to, with each region's
  // number of centers held near the pool's as the shares are. Where that number is not at a limit, the rent
  // is 0.
  double charge(const double* x, std::vector<double>& gains, double* gradient);

  // Completes the gradient, once those gains have led to shares.
  void add_gradient(const std::vector<double>& shares, double* gradient) const;

  void add_slopes(std::vector<Crowd>& crowds, int first_variable) const;

  // Writes the last point's rents back.
  void commit();

 private:
  Dual& dual_;
  double stiffness_, upper_, unit_, pull_;
  std::vector<std::vector<std::size_t>> tenants_;  // the columns in each region
  std::vector<double> rents_;
};

}  // namespace mssc
