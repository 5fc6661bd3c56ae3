#include "bounds/center/smoothed_rents.h"

namespace mssc {

SmoothedRents::SmoothedRents(Dual& dual, const RentPace& pace, double stiffness, double softness,
                             double upper)
    : dual_(dual),
      stiffness_(kCountStiffness * stiffness),
      upper_(upper),
      unit_(pace.stride * std::sqrt(upper) * std::sqrt(stiffness / softness / 4)),
      pull_(pace.proximal * upper),
      tenants_(dual.regions.size()),
      rents_(dual.regions.size()) {
  for (std::size_t q = 0; q < tenants_.size(); ++q)
    for (std::size_t j = 0; j < dual.pool.size(); ++j)
      if (dual.regions[q].holds(dual.pool[j].center.data())) tenants_[q].push_back(j);
}

double SmoothedRents::charge(const double* x, std::vector<double>& gains, double* gradient) {
  double value = 0;
  for (std::size_t q = 0; q < tenants_.size(); ++q) {
    const Region& region = dual_.regions[q];
    const double change = x[q] * unit_, rent = region.rent + change;
    double before = 0;
    for (std::size_t j : tenants_[q]) {
      gains[j] -= change;
      before += dual_.pool[j].share;
    }
    before = median(region.count.low, before, region.count.high);
    const double wanted = before + rent / stiffness_,
                 count = median(region.count.low, wanted, region.count.high);
    value += rent * count - region.rent * before - stiffness_ * (count - before) * (count - before) / 2 +
             pull_ * x[q] * x[q] / 2;
    gradient[q] = (count * unit_ + pull_ * x[q]) / upper_;
    rents_[q] = count == wanted ? 0 : rent;
  }
  return value;
}

void SmoothedRents::add_gradient(const std::vector<double>& shares, double* gradient) const {
  for (std::size_t q = 0; q < tenants_.size(); ++q)
    for (std::size_t j : tenants_[q]) gradient[q] -= shares[j] * unit_ / upper_;
}

void SmoothedRents::add_slopes(std::vector<Crowd>& crowds, int first_variable) const {
  for (Crowd& crowd : crowds)
    for (int q = 0; q < std::ssize(dual_.regions); ++q)
      if (dual_.regions[q].holds(dual_.pool[crowd.columns[0]].center.data()))
        crowd.add_slope(first_variable + q, static_cast<float>(-unit_ / upper_));
}

void SmoothedRents::commit() {
  for (std::size_t q = 0; q < rents_.size(); ++q) dual_.regions[q].rent = rents_[q];
}

}  // namespace mssc
