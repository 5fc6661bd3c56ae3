// The triples' part of the smoothed bound: what they take from each column's gain.
#pragma once

#include "bounds/center/crowds.h"

namespace mssc {

// Amounts are relative to `upper`, and changes are in widths, as in the ascent. A toll is a rounded hinge of
// its variable, which keeps it from going negative.
class SmoothedTolls {
 public:
  // By slot: the smoothing widths, which are equal within a triple, and the highest prices of this step.
  SmoothedTolls(Dual& dual, const Aligned<float>& width, const Aligned<float>& stride,
                const Aligned<double>& highest, double upper, int threads);

  int variables() const { return padded(static_cast<int>(dual_.triples.size())); }
  double entries() const { return static_cast<double>(columns_.size()); }

  // Sets the tolls from their variables, and returns the rise in their sum. A toll drags its points' prices
  // along, as they would have to follow anyway.
  double set_tolls(const double* of_tolls, double* of_prices);

  // Makes the columns' choices at these prices, and finds how much more each loses than at first.
  void evaluate(const Aligned<float>& change);
  double loss(int column) const { return loss_[column] - first_loss_[column]; }

  // For the last point evaluated: sets the tolls' gradient, and corrects that of the prices.
  void add_gradient(const std::vector<double>& shares, double* of_prices, double* of_tolls);

  // Before any step: corrects the crowds' slopes along the prices, and adds those along the tolls.
  void add_slopes(std::vector<Crowd>& crowds) const;

  // Writes the last point's tolls back.
  void commit();

 private:
  struct Cut {
    std::array<int, 3> slots;
    int begin = 0, end = 0;  // its entries, one for each column in reach
    float width, stride, start, first_toll, toll, slope = 0;
  };

  void list_entries(const Aligned<double>& highest);
  void choose(const Cut& cut, const Aligned<float>& change, double* losses);
  void sum_choices(const Cut& cut, double* of_prices, double& of_toll) const;

  Dual& dual_;
  double upper_;
  int threads_;
  std::vector<Cut> cuts_;
  std::vector<int> columns_;  // by entry; spare entries name a column past the last
  Aligned<float> terms_;      // by block of entries: the three terms, in widths
  Scratch<float> choices_;    // by block: the part of each point given up, and the part of the toll paid
  std::vector<float> shares_;
  std::vector<double> loss_, first_loss_, run_losses_;
};

}  // namespace mssc
