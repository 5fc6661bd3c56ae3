// The bound for sparse rows. They are dealt into blocks, whose spectral bounds add up. Each block overfits a
// little, so every rung has half as many blocks as the last, at four times the work.
#pragma once

#include "bounds/job.h"
#include "sparse/gram.h"

namespace mssc::sparse {

// The evidence of the kind "gram", as docs/certificates.md defines it.
struct Rung {
  double bound = 0;
  std::vector<int> blocks = {};       // of each row, or -1 for all; empty for the columns' Gram matrix
  std::vector<double> ceilings = {};  // of each block; infinite if it proves nothing
  std::vector<double> vectors = {};   // block after block
};

class Ladder {
 public:
  Ladder(const Rows& rows, int k, const Settings& settings, const Control& control);

  // Why there is no further rung, if there is none. No budget denies the first.
  std::optional<Ending> ending() const;

  // The next rung. Each block gets its share of every cluster of `labels`.
  Rung climb(const Labels& labels);

  double work_after_next() const { return work_ + next().work; }

 private:
  struct Plan {
    int blocks;
    int shared;  // rows that every block has
    int side;
    bool on_columns;
    double work;
  };

  double block_work(int side, double entries, double pairs) const;
  Plan on_rows(int blocks) const;
  Plan on_columns() const;
  Plan next() const;
  double bytes(const Plan& plan) const;
  double spare_memory() const;
  std::optional<Ending> obstacle(const Plan& plan) const;
  std::vector<int> deal(const Plan& plan, const Labels& labels) const;
  double prove(const Gram& gram, int block, int threads, double& ceiling, std::span<double> vectors) const;

  const Rows& rows_;
  int k_;
  const Settings& settings_;
  const Control& control_;
  int rank_;
  std::vector<int> heavy_;   // rows, the heaviest first
  double row_pairs_ = 0;     // products that the Gram matrix of all rows takes
  double column_pairs_ = 0;  // and that of the columns
  int blocks_ = 1;           // of the next rung; 0 after the last
  double work_ = 0;
};

}  // namespace mssc::sparse
