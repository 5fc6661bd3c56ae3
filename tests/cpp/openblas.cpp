// Outside Python, the table of BLAS and LAPACK routines comes from the OpenBLAS in SciPy's wheel.
#include "linalg/lapack.h"

using mssc::Lapack;

extern "C" {
std::remove_pointer_t<decltype(Lapack::dgemm)> scipy_dgemm_;
std::remove_pointer_t<decltype(Lapack::dsyrk)> scipy_dsyrk_;
std::remove_pointer_t<decltype(Lapack::dtrsm)> scipy_dtrsm_;
std::remove_pointer_t<decltype(Lapack::dpotrf)> scipy_dpotrf_;
std::remove_pointer_t<decltype(Lapack::dsyevd)> scipy_dsyevd_;
void scipy_openblas_set_num_threads(int);
}

[[maybe_unused]] static const bool kFilled = [] {
  scipy_openblas_set_num_threads(1);
  mssc::lapack = {.dgemm = scipy_dgemm_,
                  .dsyrk = scipy_dsyrk_,
                  .dtrsm = scipy_dtrsm_,
                  .dpotrf = scipy_dpotrf_,
                  .dsyevd = scipy_dsyevd_};
  return true;
}();
