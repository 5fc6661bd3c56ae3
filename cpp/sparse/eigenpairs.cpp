#include "sparse/eigenpairs.h"

#include <algorithm>
#include <numeric>

#include "linalg/lapack.h"
#include "sparse/tuning.h"

namespace mssc::sparse {
namespace {

constexpr double kDependent = 1e-15;  // a direction with less of the squared length is only rounding

Eigenpairs by_lapack(const Gram& gram, int count, const Control& control) {
  const int side = gram.side();
  std::vector<double> matrix(side * side);
  if (!gram.write_negated(matrix.data(), 1, control)) return {};
  const std::vector<double> negated = eigen(side, matrix.data());
  if (negated.empty()) return {};
  Eigenpairs pairs;
  for (int j = 0; j < count; ++j) pairs.values.push_back(-negated[j]);
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < count; ++j) pairs.vectors.push_back(matrix[j * side + i]);
  return pairs;
}

// Subspace iteration with Chebyshev filters. Its vectors are the columns of row-major tables.
class Subspace {
 public:
  Subspace(const Gram& gram, int width, Random& random)
      : gram_(gram),
        side_(gram.side()),
        width_(width),
        basis_(static_cast<std::size_t>(side_) * width),
        image_(basis_.size()),
        spare_(basis_.size()) {
    for (double& entry : basis_) entry = random.uniform() - 0.5;
  }

  // Turns the basis into Ritz vectors, by descending value. False if LAPACK fails.
  bool align() {
    if (!orthonormalise() || !orthonormalise()) return false;
    gram_.multiply(basis_.data(), width_, image_.data(), between_);
    std::vector<double> turn(width_ * width_);
    gemm("NT", width_, width_, side_, -1, basis_.data(), width_, image_.data(), width_, 0, turn.data(),
         width_);
    values_ = eigen(width_, turn.data());
    for (double& value : values_) value = -value;
    rotate(basis_, turn);
    rotate(image_, turn);
    return !values_.empty();
  }

  // Damps the eigenvalues below the least Ritz value. It follows `align`, whose product it uses.
  void filter(const Control& control) {
    const double cut = std::max(values_.back(), values_[0] / tuning::kMostGrowth);
    const double reach = std::acosh(tuning::kMostGrowth) / std::acosh(2 * values_[0] / cut - 1);
    const int degree = static_cast<int>(lesser<double>(reach, tuning::kMostDegree));
    for (std::size_t i = 0; i < basis_.size(); ++i) spare_[i] = 2 * (image_[i] / cut) - basis_[i];
    std::swap(basis_, spare_);
    const double slope = 4 / cut;
    for (int power = 2; power <= degree && !control.stopped(); ++power) {
      gram_.multiply(basis_.data(), width_, image_.data(), between_);
      for (std::size_t i = 0; i < basis_.size(); ++i)
        spare_[i] = slope * image_[i] - 2 * basis_[i] - spare_[i];
      std::swap(basis_, spare_);
    }
  }

  Eigenpairs leading(int count) const {
    Eigenpairs pairs{{values_.begin(), values_.begin() + count}};
    double squares = 0;  // relative to the largest value, whose square may underflow
    for (std::size_t line = 0; line < basis_.size(); line += width_)
      for (int j = 0; j < count; ++j) {
        const double miss = (image_[line + j] - values_[j] * basis_[line + j]) / values_[0];
        squares += miss * miss;
        pairs.vectors.push_back(basis_[line + j]);
      }
    pairs.residual = values_[0] > 0 ? std::sqrt(squares) * values_[0] : 0;
    return pairs;
  }

 private:
  void rotate(Aligned<double>& table, const std::vector<double>& turn) {
    gemm("TN", width_, side_, width_, 1, turn.data(), width_, table.data(), width_, 0, spare_.data(), width_);
    std::swap(table, spare_);
  }

  bool orthonormalise() {
    std::vector<double> turn(width_ * width_);
    syrk("N", width_, side_, 1, basis_.data(), width_, 0, turn.data(), width_);
    const std::vector<double> squares = eigen(width_, turn.data());
    if (squares.empty()) return false;
    for (int j = 0; j < width_; ++j) {
      const double length = std::sqrt(std::max(squares[j], kDependent * squares.back()));
      for (int i = 0; i < width_; ++i) turn[j * width_ + i] /= length;
    }
    rotate(basis_, turn);
    return true;
  }

  const Gram& gram_;
  int side_;
  int width_;
  Aligned<double> basis_;
  Aligned<double> image_;  // H times the basis
  Aligned<double> spare_;
  Scratch<double> between_;
  std::vector<double> values_;
};

}  // namespace

Eigenpairs largest_eigenpairs(const Gram& gram, int count, int k, Random random, const Control& control) {
  const int width = padded(count + tuning::kGuardVectors);
  if (gram.side() <= std::max(tuning::kDirectSide, tuning::kDirectRatio * width))
    return by_lapack(gram, count, control);
  Subspace subspace(gram, width, random);
  for (int round = 0; subspace.align() && !control.stopped(); ++round) {
    Eigenpairs pairs = subspace.leading(count);
    const double bound = gram.scatter() - std::accumulate(pairs.values.begin(), pairs.values.end(), 0.0);
    const bool accurate = round > 1 && (k - 1) * pairs.residual <= tuning::kLoss * bound;
    if (accurate || round == tuning::kMostFilters || !(pairs.values[0] > 0)) return pairs;
    subspace.filter(control);
  }
  return {};
}

}  // namespace mssc::sparse
