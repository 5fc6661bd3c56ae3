#include <doctest/doctest.h>

#include "bounds/sdp/subspace.h"
#include "linalg/lapack.h"
#include "samples.h"

namespace mssc {
namespace {

// The largest difference between `product` and the sums over p < depth of left(i, p) right[p][j].
template <class Real, class Left>
double product_error(const Dense<Real>& product, const Left& left, const Dense<Real>& right) {
  double worst = 0;
  for (int i = 0; i < product.rows; ++i)
    for (int j = 0; j < right.columns; ++j) {
      double sum = 0;
      for (int p = 0; p < right.rows; ++p) sum += static_cast<double>(left(i, p)) * right[p][j];
      if (const double error = std::abs(sum - product[i][j]); !(error <= worst)) worst = error;
    }
  return worst;
}

TEST_CASE_TEMPLATE("products agree with plain loops", Real, float, double) {
  Random random(0);
  Dense<Real> product;  // reused, as in the solver, so that what an earlier shape left behind would show
  for (const auto& [n, width] : {std::pair(1, 1), {16, 16}, {17, 9}, {17, 3}, {40, 33}, {150, 20}}) {
    const double tolerance = 100 * n * std::numeric_limits<Real>::epsilon();
    const auto symmetric = samples::symmetric<Real>(n, random);
    const auto tall = samples::dense<Real>(n, width, random),
               other = samples::dense<Real>(n, width + 5, random);
    const auto small = samples::dense<Real>(width, 7, random);

    multiply(symmetric, tall, product, 2);
    REQUIRE(product.rows == n);
    CHECK(product_error(product, symmetric, tall) < tolerance);

    multiply(tall, small, product, 2);
    multiply(tall, small, product, 2, true);
    REQUIRE(product.rows == n);
    CHECK(product_error(product, [&](int i, int p) { return 2 * tall[i][p]; }, small) < tolerance);

    multiply_transposed(tall, other, product, 2);
    REQUIRE(product.rows == width);
    CHECK(product_error(product, [&](int i, int p) { return tall[p][i]; }, other) < tolerance);
  }
}

// Descending, on the complement of the constant vector.
template <class Real>
std::vector<double> centered_eigenvalues(const Symmetric<Real>& matrix) {
  const int n = matrix.n;
  std::vector<double> means(n), centered(n * n);
  double mean = 0;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) means[i] += matrix(i, j) / n, mean += matrix(i, j) / n / n;
  for (int i = 0; i < n; ++i)  // the last term moves the constant vector to the bottom of the spectrum
    for (int j = 0; j < n; ++j) centered[i * n + j] = matrix(i, j) - means[i] - means[j] + mean - 10;
  const std::vector<double> ascending = eigen(n, centered.data());
  return {ascending.rbegin(), ascending.rend()};
}

TEST_CASE_TEMPLATE("the subspace converges to the top eigenvalues", Real, float, double) {
  for (int n : {12, 100}) {
    Random random(n);
    const auto matrix = samples::symmetric<Real>(n, random);
    Subspace<Real> space(samples::basis<Real>(n, 9, random), random, n > 50);
    std::vector<double> values;
    for (int step = 0; step < 100; ++step) {
      values = space.refine(matrix, 8, 2);
      space.keep(8, 2);
    }
    const std::vector<double> exact = centered_eigenvalues(matrix);
    REQUIRE(values.size() >= 4);
    for (int j = 0; j < 4; ++j)
      CHECK(values[j] == doctest::Approx(exact[j]).epsilon(sizeof(Real) == 4 ? 1e-4 : 1e-6));
  }
}

TEST_CASE("Cholesky succeeds just above the least eigenvalue, and fails just below") {
  Random random(0);
  const int n = 130;  // several blocks
  std::vector<double> matrix(n * n);
  for (double& entry : matrix) entry = samples::normal(random);
  const double least = eigen(n, std::vector(matrix).data()).at(0);
  for (double margin : {1e-8, -1e-8}) {
    std::vector<double> shifted = matrix;
    for (int i = 0; i < n; ++i) shifted[i * n + i] += margin - least;
    CHECK(cholesky_succeeds(n, shifted.data(), 2, Control()) == (margin > 0));
  }
}

}  // namespace
}  // namespace mssc
