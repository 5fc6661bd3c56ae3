// What terms add to the gain of a center in a box: at most a concave quadratic, from the chords of max(0, t).
#pragma once

#include <algorithm>

#include "checker/box_tree.h"
#include "checker/table.h"

namespace mssc::checker {

// The distances in a leaf. With `follow` below 1 they are linear in the step e from its middle to a cluster's
// mean: the true ones at the middle, less 2 follow (y - middle) . e + (1 - 2 follow) radius.
struct Distances {
  Distances(const Cell& box, double share);

  const Cell& cell;
  double follow;
  double radius = 0;  // squared, and rounded up
};

// value + 2 pull . e - weight |e|^2 at the step e from an origin. Whatever a term adds to it is at most a few
// times the term's price, so its errors are relative to `price`, which is the sum of those.
struct Quadratic {
  explicit Quadratic(int r) : origin(r), pull(r) {}

  // Becomes the same function as `other`, about the middle of a box inside that one's.
  void recenter(const Quadratic& other, const Cell& cell);

  double maximum(const Distances& distances) const;

  double value = 0, weight = 0, price = 0;
  std::vector<double> origin, pull;
};

// One thread's passes over tables. An entry is a term, as `Table::put` leaves it, or three and their toll.
class Chords {
 public:
  explicit Chords(int r) : r_(r), lanes_(std::size_t{kLanes} * (r + 3)) {}

  // The passes below add to one sum about the middle of their box. This moves it into `total`.
  void collect(Quadratic& total);

  // Adds every term. If `least` is not null, it gets what each is worth throughout the box.
  void add_terms(const Table& terms, const Distances& distances, double* least);
  void add_triples(const Table& triples, const Distances& distances);

  // Add only the entries that smaller boxes would bound no better. They mark and count the rest.
  int settle_terms(const Table& terms, const Cell& cell, double* marks);
  int settle_triples(const Table& triples, const Distances& distances, double* marks);

 private:
  int r_;
  Aligned<double> lanes_;  // the pull, the value, the weight and the price
};

// For the mean test: how far terms can pull a cluster's mean above a box's low faces and below its high ones.
class Pulls {
 public:
  explicit Pulls(int r) : r_(r), lanes_(std::size_t{kLanes} * (2 * r + 2)) {}

  void clear() { std::ranges::fill(lanes_, 0.0); }

  // If `free`, the best cluster surely holds the terms that are positive throughout the box.
  void add(const Table& terms, const Cell& cell, bool free);

  double up(int t) const { return sum(2 * t); }
  double down(int t) const { return sum(2 * t + 1); }
  double sure_weight() const { return sum(2 * r_); }
  double sure_price() const { return sum(2 * r_ + 1); }

 private:
  double sum(int row) const { return lane_sum(&lanes_[std::size_t{kLanes} * row]); }

  int r_;
  Aligned<double> lanes_;
};

}  // namespace mssc::checker
