// BLAS and LAPACK through a table that the host fills once. Matrices here are column-major.
#pragma once

#include <cstdint>
#include <vector>

#include "base/control.h"

namespace mssc {

struct Lapack {
  using Flag = const char*;
  using Int = const int*;
  using In = const double*;
  using IntWork = std::int64_t*;  // has room for the integers of any LAPACK; every other integer is a scalar
  void (*dgemm)(Flag, Flag, Int, Int, Int, In, In, Int, In, Int, In, double*, Int);
  void (*dsyrk)(Flag, Flag, Int, Int, In, In, Int, In, double*, Int);
  void (*dtrsm)(Flag, Flag, Flag, Flag, Int, Int, In, In, Int, double*, Int);
  void (*dpotrf)(Flag, Int, double*, Int, int*);
  void (*dsyevd)(Flag, Flag, Int, double*, Int, double*, double*, Int, IntWork, Int, int*);
};

extern Lapack lapack;

// c = alpha op(a) op(b) + beta c, where `ops` holds two of 'N' and 'T'.
inline void gemm(const char* ops, int m, int n, int depth, double alpha, const double* a, int lda,
                 const double* b, int ldb, double beta, double* c, int ldc) {
  lapack.dgemm(ops, ops + 1, &m, &n, &depth, &alpha, a, &lda, b, &ldb, &beta, c, &ldc);
}

// The upper triangle of c = alpha op(a) op(a)' + beta c.
inline void syrk(const char* op, int n, int depth, double alpha, const double* a, int lda, double beta,
                 double* c, int ldc) {
  lapack.dsyrk("U", op, &n, &depth, &alpha, a, &lda, &beta, c, &ldc);
}

// Solves with an upper triangular u, in place. `how` is the side, 'L' or 'R', and then 'N' or 'T'.
inline void trsm(const char* how, int m, int n, const double* u, int ldu, double* b, int ldb) {
  const double one = 1;
  lapack.dtrsm(how, "U", how + 1, "N", &m, &n, &one, u, &ldu, b, &ldb);
}

// The ascending eigenvalues of the matrix whose upper triangle is in `a`, which becomes the eigenvectors.
// Empty if LAPACK fails.
std::vector<double> eigen(int n, double* a);

// Whether a Cholesky factorisation of the upper triangle runs to its end. It overwrites `a`.
bool cholesky_succeeds(int n, double* a, int threads, const Control& control);

}  // namespace mssc
