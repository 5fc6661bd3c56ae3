// A clustering of sparse rows that can be changed. It keeps each cluster's weighted sum, which a moving row
// changes only in its own columns.
#pragma once

#include <functional>

#include "base/control.h"
#include "base/random.h"
#include "sparse/rows.h"

namespace mssc::sparse {

constexpr int kRowsBetweenPolls = 256;

class Clusters {
 public:
  // The labels leave no number out.
  Clusters(const Rows& rows, Labels labels, const Control& control);

  // The memory that so many clusters take at most.
  static double bytes(int rows, int width, int count);

  // The work of one pass over the rows.
  static double pass_work(const Rows& rows, int count);

  // Adds clusters at rows that are drawn by their cost, as in k-means++. It may end short of `count`,
  // but never of `least`.
  void grow_to(int least, int count, Random& random);

  // Hartigan's method: moves single rows while that lowers the cost. After each pass, `enough` gets its gain.
  void descend(const std::function<bool(double)>& enough);

  // Ward's method: merges the two clusters for which that costs least, again and again.
  void shrink_to(int count);

  // Sets the first of `distances` to the row's squared distances to the means, from expanded squares.
  void measure(int row, std::vector<double>& distances) const;

  const Labels& labels() const { return labels_; }
  double cost() const;  // from expanded squares, so only good for a guess
  double work() const { return work_; }

 private:
  void rebuild(int count);
  bool stopped_at(int row) const;
  double distance(int row, int cluster, double product) const;
  double move_if_better(int row);
  void shift(int row, int cluster, double weight);
  int draw_seed(const std::vector<double>& distances, Random& random) const;

  const Rows& rows_;
  const Control& control_;
  Labels labels_;
  int count_ = 0;
  int stride_ = 0;
  Aligned<double> sums_;          // (width, stride)
  std::vector<double> weights_;   // of each cluster
  std::vector<double> squares_;   // of its sum's length
  std::vector<int> sizes_;        // its rows
  std::vector<double> products_;  // of the row in hand with each sum
  double work_ = 0;
};

}  // namespace mssc::sparse
