#include "linalg/dense.h"

#include "base/parallel.h"

namespace mssc {
namespace {

template <class Real>
MSSC_INLINE void store_strip(const Real (&sums)[kStrip][kLanes], Real* out, int stride, bool add) {
#pragma GCC unroll 8
  for (int r = 0; r < kStrip; ++r, out += stride) MSSC_LANES(i) out[i] = sums[r][i] + (add ? out[i] : 0);
}

template <class Real>
MSSC_CLONES void symmetric_rows(const Symmetric<Real>& a, const Dense<Real>& b, Dense<Real>& product,
                                int band) {
  const int tiles = blocks_for(a.n);
  for (int column = 0; column < b.stride; column += kLanes)
    for (int row = 0; row < kLanes; row += kStrip) {
      Real sums[kStrip][kLanes] = {};
      for (int t = 0; t <= band; ++t)
        accumulate_strip(sums, &a.data[a.tile_index(band, t) + row * kLanes], kLanes, 1,
                         b[t * kLanes] + column, b.stride, kLanes);
      for (int t = band + 1; t < tiles; ++t)
        accumulate_strip(sums, &a.data[a.tile_index(t, band) + row], 1, kLanes, b[t * kLanes] + column,
                         b.stride, kLanes);
      store_strip(sums, product[band * kLanes + row] + column, product.stride, false);
    }
}

template <class Real>
MSSC_CLONES void dense_rows(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& product, int begin,
                            int end, bool transposed, bool add) {
  for (int row = begin; row < end; row += kStrip)
    for (int column = 0; column < b.stride; column += kLanes) {
      Real sums[kStrip][kLanes] = {};
      if (transposed) {
        accumulate_strip(sums, a[0] + row, 1, a.stride, b[0] + column, b.stride, b.rows);
      } else {
        accumulate_strip(sums, a[row], a.stride, 1, b[0] + column, b.stride, b.rows);
      }
      store_strip(sums, product[row] + column, product.stride, add);
    }
}

// The kernels overwrite every entry that matters, so a matrix of the right shape needs no clearing.
template <class Real>
void shape(Dense<Real>& matrix, int rows, int columns) {
  if (matrix.rows != rows || matrix.stride != padded(columns)) matrix.reset(rows, columns);
  matrix.columns = columns;
}

}  // namespace

template <class Real>
void multiply(const Symmetric<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads) {
  shape(product, a.n, b.columns);
  parallel_for(blocks_for(a.n), threads_for(1.0 * a.n * a.n * b.stride, threads),
               [&](int band) { symmetric_rows(a, b, product, band); });
}

template <class Real>
void multiply(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads, bool add) {
  shape(product, a.rows, b.columns);
  parallel_ranges(a.rows, 8 * kStrip, threads_for(1.0 * a.rows * b.rows * b.stride, threads),
                  [&](int begin, int end) { dense_rows(a, b, product, begin, end, false, add); });
}

template <class Real>
void multiply_transposed(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads) {
  shape(product, a.columns, b.columns);
  parallel_ranges(a.columns, kStrip, threads_for(1.0 * a.columns * b.rows * b.stride, threads),
                  [&](int begin, int end) { dense_rows(a, b, product, begin, end, true, false); });
}

template void multiply(const Symmetric<float>&, const Dense<float>&, Dense<float>&, int);
template void multiply(const Symmetric<double>&, const Dense<double>&, Dense<double>&, int);
template void multiply(const Dense<float>&, const Dense<float>&, Dense<float>&, int, bool);
template void multiply(const Dense<double>&, const Dense<double>&, Dense<double>&, int, bool);
template void multiply_transposed(const Dense<float>&, const Dense<float>&, Dense<float>&, int);
template void multiply_transposed(const Dense<double>&, const Dense<double>&, Dense<double>&, int);

}  // namespace mssc
