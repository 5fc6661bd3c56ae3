// Terms laid out for the vector units.
#pragma once

#include <span>
#include <vector>

#include "base/simd.h"
#include "checker/gains.h"

namespace mssc::checker {

// Entries of `width` numbers. A block holds kLanes of them, number by number, and spare lanes are zero.
class Table {
 public:
  Table(int width, int size);

  int size() const { return size_; }
  int blocks() const { return blocks_for(size_); }
  const double* block(int b) const { return &numbers_[start(b * kLanes)]; }
  double& at(int entry, int number) { return numbers_[start(entry) + std::size_t{kLanes} * number]; }

  // From `number` on, an entry gets a group's coordinates, its price and its weight.
  void put(int entry, int number, const Terms& terms, int group);

  // The `count` entries whose mark is not zero.
  Table marked(const double* marks, int count) const;

 private:
  std::size_t start(unsigned entry) const {
    return std::size_t{entry / kLanes} * kLanes * width_ + entry % kLanes;
  }

  int width_, size_;
  Scratch<double> numbers_;
};

// The groups that conflicts name.
class Linked {
 public:
  explicit Linked(std::span<const int> conflicts);

  const std::vector<int>& groups() const { return groups_; }

  // Where an entry of `conflicts` stands in `groups`.
  int position(int end) const { return positions_[end]; }

  // A cluster lacks one group of each conflict, and so at least this much of their values, which it uses up.
  double forgone(double* values) const;

 private:
  std::vector<int> groups_, positions_;
};

}  // namespace mssc::checker
