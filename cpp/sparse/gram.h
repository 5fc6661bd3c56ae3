// The spectral bound of a block of sparse rows, proven by a Cholesky factorisation.
#pragma once

#include <optional>

#include "base/control.h"
#include "sparse/rows.h"

namespace mssc::sparse {

// H = AA' or A'A, where A holds the centered rows times the roots of their weights. Centering would fill A,
// so H is kept as MM' - uv' - vu' with a sparse M.
class Gram {
 public:
  // Of the given rows with the given weights, which may differ from the true ones by a rounding.
  static Gram of_rows(const Matrix& x, const std::vector<int>& rows, const std::vector<double>& weights);
  static Gram of_columns(const Matrix& x, const std::vector<double>& weights);

  int side() const { return m_.height(); }
  double scatter() const { return scatter_; }  // the trace

  // How far rounding may have moved it, or an eigenvalue. No sum is longer than the two sides of M, and
  // only a few feed each entry.
  double doubt() const { return rounding(16.0 * (side() + m_.width + 64)) * mass_; }

  // out = H y, both row-major (side, stride). `between` is room for the work.
  void multiply(const double* y, int stride, double* out, Scratch<double>& between) const;

  // Writes -H to the upper triangle of a column-major matrix. False if it was stopped.
  bool write_negated(double* matrix, int threads, const Control& control) const;

  // What every clustering into k costs at least, if ceiling I + VV' - H proves positive definite.
  // V is row-major (side, rank), and may hold anything.
  std::optional<double> prove(int k, std::span<const double> vectors, double ceiling, int threads,
                              const Control& control) const;

 private:
  Gram(Matrix a, std::vector<double> roots, bool on_columns);

  Matrix m_;
  Matrix transposed_;
  std::vector<double> u_;
  std::vector<double> v_;
  double mass_ = 0;  // the trace of MM', to which all rounding is relative
  double scatter_ = 0;
};

}  // namespace mssc::sparse
