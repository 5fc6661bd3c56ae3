// A stored tree of boxes, whose leaves cover every cluster. A center on a cut or a face counts as below it.
#pragma once

#include <algorithm>
#include <vector>

#include "checker/gains.h"

namespace mssc::checker {

// A node of the tree: the clusters that have their center in a box, and hold none of some groups.
struct Cell {
  double low(int t) const { return sides[2 * t]; }
  double high(int t) const { return sides[2 * t + 1]; }
  double middle(int t) const { return (low(t) + high(t)) / 2; }

  double half(int t) const { return std::max(middle(t) - low(t), high(t) - middle(t)); }

  std::vector<double> sides;
  std::vector<int> barred;  // distinct positions in `Terms::conflicts`
  int node = 0;
  int first_leaf = 0;
  int depth = 0;
};

class BoxTree {
 public:
  // It checks both, but for the signs of the prices.
  BoxTree(const Terms& terms, const Boxes& boxes);

  const Cell& root() const { return root_; }
  int leaves(const Cell& cell) const { return sizes_[cell.node] / 2 + 1; }

  // Turns a cell into its first child, and returns its second.
  Cell split(Cell& cell) const;

  // At least the rents of any center in the box.
  double rent(const Cell& cell) const;

  // Whether a center in the box can lose rent by a small step down coordinate t, or up.
  bool rent_holds(const Cell& cell, int t, bool down) const;

 private:
  // A box lacks its low faces, but for those of the root.
  bool above(const Cell& cell, int t, double face) const {
    return cell.low(t) > face || (cell.low(t) == face && face > root_.low(t));
  }

  struct Region {
    const double* faces;
    double rent;
  };

  Boxes boxes_;
  int r_, conflicts_;
  Cell root_;
  std::vector<int> sizes_;      // of each node's subtree
  std::vector<double> shares_;  // by node, unless `splits` is empty
  std::vector<Region> rented_;
  double rent_error_ = 0;
};

}  // namespace mssc::checker
