// Weighted rows that are mostly zeros, and their distances without cancellation.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/simd.h"
#include "model/problem.h"

namespace mssc::sparse {

// Compressed rows: row i has the entries from start[i] up to start[i + 1].
struct Matrix {
  int width = 0;
  std::vector<std::int64_t> start = {0};
  std::vector<int> column = {};
  std::vector<double> value = {};

  int height() const { return static_cast<int>(start.size()) - 1; }
  double entries() const { return static_cast<double>(value.size()); }

  // Calls visit(column, value) for each entry of a row.
  template <class Visit>
  MSSC_INLINE void each(int row, const Visit& visit) const {
    for (std::int64_t e = start[row]; e < start[row + 1]; ++e) visit(column[e], value[e]);
  }

  double dot(int row, const std::vector<double>& dense) const;
  double square(int row) const;

  // Within each of its rows, the columns ascend.
  Matrix transposed() const;

  // Row `row` times a row-major (width, stride) table. The stride is a multiple of kLanes.
  void multiply(int row, const double* table, int stride, double* product) const;
};

struct Rows {
  Rows(Matrix matrix, std::vector<double> weights);

  Matrix x;
  std::vector<double> w;
  std::vector<double> squares;  // of the rows' lengths
  int n;
};

// A point, and the squared distances to it, as accurate as if the rows were dense. It starts at the origin.
class Center {
 public:
  explicit Center(int width) : values_(width), squares_(width) {}
  void set(int column, double value);  // once for each column
  void clear();
  double distance(const Matrix& x, int row) const;

 private:
  // A sum with twice the digits, so that taking terms out again leaves the others.
  struct LongSum {
    double high = 0;
    double low = 0;
    void add(double term);
  };

  std::vector<double> values_;
  std::vector<double> squares_;
  std::vector<int> nonzeros_;  // columns
  LongSum total_;
};

// The cost of labels that fill k clusters. `centers` is empty, or (k, width) zeros that become the means.
double evaluate(const Rows& rows, const Labels& labels, int k, std::span<double> centers = {});

}  // namespace mssc::sparse
