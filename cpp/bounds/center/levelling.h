// The bound pays k times for the greatest gain. Lowering the prices around a center that stands out costs
// its excess only once, and raises no other center's gain.
#pragma once

#include "bounds/center/mean_shift.h"

namespace mssc {

// Lowers a dual's prices for as long as it lives, if that raises the bound over the known centers.
class Levelling {
 public:
  // `top` is the greatest gain in the pool and among the candidates.
  Levelling(Dual& dual, const std::vector<Column>& candidates, double top, int threads);
  Levelling(const Levelling&) = delete;
  ~Levelling() { dual_.price = std::move(own_prices_); }

  // Brings more centers down to the level.
  void lower(std::vector<Column> columns);

  double top() const { return top_; }

  // The bound, if no center gains more than the known ones.
  double guess() const { return dual_.bound(top_); }

 private:
  void lower_members(const Field& field, const std::vector<Column>& columns, Aligned<double>& rates);

  Dual& dual_;
  Aligned<double> own_prices_;
  int threads_;
  double level_, top_;
};

}  // namespace mssc
