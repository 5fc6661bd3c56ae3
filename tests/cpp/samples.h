// Random inputs, for the tests and the microbenchmarks.
#pragma once

#include <cmath>
#include <numbers>

#include "base/random.h"
#include "linalg/dense.h"
#include "model/problem.h"

namespace mssc::samples {

inline double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

// Point i is drawn around mean i % k, and means have standard deviation `spread`.
inline Points mixture(int n, int d, int k, double spread, Random& random) {
  std::vector<double> means(k * d);
  for (double& value : means) value = spread * normal(random);
  Points points{n, d, std::vector<double>(n * d), std::vector<double>(n, 1)};
  for (int i = 0; i < n; ++i)
    for (int t = 0; t < d; ++t) points.row(i)[t] = means[i % k * d + t] + normal(random);
  return points;
}

inline Problem problem_of(Points points, int k) {
  Problem problem;
  problem.points = std::move(points);
  problem.k = k;
  return problem;
}

inline void vary_weights(Points& points, Random& random) {
  for (double& weight : points.w) weight = std::exp(normal(random));
}

template <class Real>
Dense<Real> dense(int rows, int columns, Random& random) {
  Dense<Real> matrix(rows, columns);
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) matrix[i][j] = static_cast<Real>(normal(random));
  return matrix;
}

template <class Real>
Symmetric<Real> symmetric(int n, Random& random) {
  Symmetric<Real> matrix(n);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j) matrix.set(i, j, static_cast<Real>(normal(random)));
  return matrix;
}

// A start for a Subspace: the constant unit vector, then random columns.
template <class Real>
Dense<Real> basis(int n, int columns, Random& random) {
  Dense<Real> start = dense<Real>(n, columns, random);
  for (int i = 0; i < n; ++i) start[i][0] = static_cast<Real>(1 / std::sqrt(n));
  return start;
}

}  // namespace mssc::samples
