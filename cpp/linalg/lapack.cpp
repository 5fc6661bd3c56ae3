#include "linalg/lapack.h"

#include "base/parallel.h"

namespace mssc {

Lapack lapack;

std::vector<double> eigen(int n, double* a) {
  const int real_size = 1 + 6 * n + 2 * n * n, int_size = 3 + 5 * n;
  std::vector<double> values(n), real_work(real_size);
  std::vector<std::int64_t> int_work(int_size);
  int info = 0;
  lapack.dsyevd("V", "U", &n, a, &n, values.data(), real_work.data(), &real_size, int_work.data(), &int_size,
                &info);
  if (info != 0) values.clear();
  return values;
}

bool cholesky_succeeds(int n, double* a, int threads, const Control& control) {
  const int side = n < 600 ? 48 : 128;
  const auto at = [&](int i, int j) { return a + static_cast<std::size_t>(j) * n + i; };
  for (int top = 0; top < n; top += side) {
    const int height = std::min(side, n - top), next = top + height;
    int info = 0;
    lapack.dpotrf("U", &height, at(top, top), &n, &info);
    if (info != 0 || control.stopped()) return false;
    // Some LAPACKs let a NaN pivot pass.
    if (!std::isfinite(*at(next - 1, next - 1))) return false;
    parallel_ranges(n - next, side, threads, [&](int begin, int end) {
      trsm("LT", height, end - begin, at(top, top), n, at(top, next + begin), n);
    });
    parallel_ranges(n - next, side, threads, [&](int begin, int end) {
      const int first = n - end;  // the tallest columns start first
      gemm("TN", n - begin - next, end - begin, height, -1, at(top, next), n, at(top, first), n, 1,
           at(next, first), n);
    });
  }
  return true;
}

}  // namespace mssc
