// The constraints that span a whole row of Z, for each point j:
//   a limit:     low Z_jj <= sum_i a_i Z_ij <= high Z_jj   in each block;
//   its row sum: sum_i w_i Z_ij over all blocks is 1, or 0 if j is left out.
// Their multipliers add a low rank and a diagonal to the cost. In each iteration they take one damped Newton
// step towards the projection on the polyhedron, for all points at once.
#pragma once

#include "bounds/sdp/diagonal.h"
#include "bounds/sdp/iterate.h"

namespace mssc {

// Off the diagonal, the cost gains left * right.
template <class Real>
struct CostTerms {
  Dense<Real> left, right;
  std::vector<double> diagonal;
  // For each point, the range to which some limits hold its diagonal entry, and their share of `diagonal`.
  std::vector<Range> boxes;
  std::vector<double> boxed;
};

template <class Real>
class AdmmBlock;

template <class Real>
class DenseRows {
 public:
  DenseRows(const Problem& problem, const BlockLayout& layout, RowMultipliers start);

  // Reads the rows of a block's polyhedral iterate.
  void measure(int number, const AdmmBlock<Real>& block);

  // Once every block is measured.
  void ascend(double rho);

  const CostTerms<Real>& terms(int block, double unit);
  RowMultipliers multipliers() const;
  double work() const { return work_; }

 private:
  // A load a, as the vector u = (a - centre w) / sqrt(w). Where row sums are 1, any centre states the same
  // limit. The mean one turns a limit on the weight itself into a box for Z_jj, with u = 0.
  struct Column {
    std::vector<double> u;
    double centre = 0, norm = 0;
  };

  // How a point's row in one block answers to its multipliers.
  struct Row {
    double* sums;   // for each column, over the entries off the diagonal
    double* roots;  // for each column, the root of that sum's slope
    double diagonal, mobility, spectral_diagonal;
  };

  struct Block {
    std::vector<Row> rows;
    std::vector<double> numbers;         // that the rows point to
    std::vector<Aligned<Real>> partial;  // sums, by slab
    CostTerms<Real> terms;
  };

  void add_column(std::vector<double> u, double centre, double uncentred_norm);
  void move(Row& row, int column, double change, double on_diagonal) const;
  double diagonal_coefficient(int block, int load, int j, bool high) const;
  void narrow_box(int block, int load, int j, bool high, double unit);
  void ascend_limit(int block, int load, int j, double rho);
  void ascend_prices(double rho);
  std::size_t place(int block, int load, int j) const {
    return (static_cast<std::size_t>(block) * layout_.limits.count + load) * root_.size() + j;
  }

  const Problem& problem_;
  const BlockLayout& layout_;
  RowMultipliers multipliers_;
  std::vector<double> root_;         // of the weights
  std::vector<Column> columns_;      // the weights, then the loads
  std::vector<int> spanning_;        // the columns that reach beyond the diagonal
  Dense<Real> directions_;           // theirs, at length 1
  std::vector<double> correlation_;  // columns x columns
  std::vector<Block> blocks_;
  double rate_ = 0;  // what leaving out a row costs
  double work_ = 0;
};

}  // namespace mssc
