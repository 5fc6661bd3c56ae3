#pragma once

#include <vector>

namespace mssc {

constexpr double kRoughTolerance = 1e-6;  // from here up, single precision serves

// The ascending eigenvalues of the column-major matrix whose upper triangle is in `a`, which becomes the
// eigenvectors. Empty if they do not converge. No bound rests on its accuracy, about `tolerance`.
std::vector<double> quick_eigen(int n, double* a, double tolerance);

}  // namespace mssc
