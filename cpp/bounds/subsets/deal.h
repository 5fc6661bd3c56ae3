// Splits weighted points into subsets that each resemble the whole (after Croella, Piccialli and Sudoso).
// The points form hands of neighbours. Each hand gives one card to every subset, in the way that best evens
// out the subsets' cluster means, and their costs under some rival sets of centers.
#pragma once

#include "base/control.h"
#include "base/random.h"
#include "bounds/subsets/sharing.h"

namespace mssc::subsets {

class Deal {
 public:
  // Into `count` subsets, at most kSeats. Without `stratify`, hands hold points of about equal cost instead.
  Deal(const Stock& stock, const std::vector<int>& copies, int count, bool stratify, Random& random,
       const Control& control);

  // Centers under which no subset should be cheaper than its share. Errors below `tolerance`, as a cost,
  // matter little. Returns what they cost the whole stock.
  std::vector<double> add_rivals(const std::vector<Centers>& rivals, double tolerance, int threads);

  // Deals every hand again, given all the others.
  void even_out();

  std::vector<Part> parts() const;  // without proofs
  double work() const { return work_; }

 private:
  struct Card {
    int place, share;  // of the stock; a blank has no share
  };
  struct Hand {
    int cluster;
    std::vector<Card> cards;  // by subset
  };

  void cut_into_hands(std::span<Card> cards, int cluster, bool stratify);
  void describe(const Hand& hand, float* features) const;

  const Stock& stock_;
  int count_;
  Random& random_;
  const Control& control_;
  std::vector<Hand> hands_;
  std::vector<std::vector<float>> rivals_;  // for each, the scaled excess at each place
  double work_ = 0;
};

}  // namespace mssc::subsets
