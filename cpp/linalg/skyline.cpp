#include "linalg/skyline.h"

#include <cmath>

#include "linalg/dot.h"

namespace mssc {
namespace {

constexpr double kLeastPivot = 1e-5;  // of the diagonal entry

}  // namespace

Skyline::Skyline(std::vector<int> firsts) : firsts_(std::move(firsts)) {
  std::size_t size = 0;
  for (int i = 0; i < std::ssize(firsts_); ++i)
    starts_.push_back(std::exchange(size, size + i - firsts_[i] + 1));
  data_.resize(size);
}

MSSC_KERNEL void Skyline::factorise() {
  Skyline& a = *this;
  for (int i = 0; i < std::ssize(firsts_); ++i) {
    const int first = firsts_[i];
    for (int j = first; j < i; ++j) {
      const int common = greater(first, firsts_[j]);
      a(i, j) = (a(i, j) - dot(&a(i, common), &a(j, common), j - common)) * a(j, j);
    }
    const double pivot = a(i, i) - dot(&a(i, first), &a(i, first), i - first);
    a(i, i) = 1 / std::sqrt(greater(pivot, kLeastPivot * a(i, i)));
  }
}

MSSC_KERNEL void Skyline::solve(double* __restrict x) const {
  const int size = static_cast<int>(firsts_.size());
  for (int i = 0; i < size; ++i) {
    const double* row = &data_[starts_[i]];
    const int length = i - firsts_[i];
    x[i] = (x[i] - dot(row, x + firsts_[i], length)) * row[length];
  }
  for (int i = size - 1; i >= 0; --i) {
    const double* row = &data_[starts_[i]];
    const int length = i - firsts_[i];
    const double value = x[i] *= row[length];
    for (int j = 0; j < length; ++j) x[firsts_[i] + j] -= value * row[j];
  }
}

}  // namespace mssc
