#pragma once

#include <cstddef>
#include <vector>

namespace mssc {

// A positive definite matrix, as each row's entries from its first that is not zero to the diagonal.
class Skyline {
 public:
  explicit Skyline(std::vector<int> firsts);

  double& operator()(int i, int j) { return data_[starts_[i] + (j - firsts_[i])]; }
  std::size_t entries() const { return data_.size(); }

  // Cholesky's method, in place. It raises a pivot that rounding has all but used up.
  void factorise();

  // Then replaces x by the matrix's inverse times x.
  void solve(double* x) const;

 private:
  std::vector<int> firsts_;
  std::vector<std::size_t> starts_;
  std::vector<double> data_;  // a factor's diagonal is kept inverted
};

}  // namespace mssc
