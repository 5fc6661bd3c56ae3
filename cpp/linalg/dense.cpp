#include "linalg/dense.h"

namespace mssc {
namespace {

template <class Real>
MSSC_INLINE void store_strip(const Real (&sums)[kStrip][kLanes], Real* out, int stride, bool add) {
#pragma GCC unroll 8
  for (int r = 0; r < kStrip; ++r, out += stride) MSSC_LANES(i) out[i] = sums[r][i] + (add ? out[i] : 0);
}

// Adds a slab's share of the product. Each tile is fetched once, and used as it is and transposed.
template <class Real>
MSSC_KERNEL void add_slab(const Symmetric<Real>& a, const Dense<Real>& b, Real* product, int slab) {
  const std::size_t stride = b.stride;
  for (int band = a.slab_start(slab), end = a.slab_start(slab + 1); band < end; ++band)
    for (int column = 0; column < b.stride; column += kLanes)
      for (int row = 0; row < kLanes; row += kStrip) {
        const Real* tiles = &a.data[a.tile_index(band, 0)];
        Real sums[kStrip][kLanes] = {};
        for (int t = 0; t <= band; ++t)
          accumulate_strip(sums, tiles + t * a.kTile + row * kLanes, kLanes, 1, b[t * kLanes] + column,
                           stride, kLanes);
        store_strip(sums, product + (band * kLanes + row) * stride + column, b.stride, true);
        for (int t = 0; t < band; ++t) {
          Real across[kStrip][kLanes] = {};
          accumulate_strip(across, tiles + t * a.kTile + row, 1, kLanes, b[band * kLanes] + column, stride,
                           kLanes);
          store_strip(across, product + (t * kLanes + row) * stride + column, b.stride, true);
        }
      }
}

template <class Real>
MSSC_KERNEL void add_to(Real* __restrict sum, const Real* part, std::size_t size) {
  for (std::size_t e = 0; e < size; ++e) sum[e] += part[e];
}

template <class Real>
MSSC_KERNEL void dense_rows(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& product, int begin,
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
  product.reset(a.n, b.columns);
  const int last = a.slabs() - 1;
  const auto size = [&](int slab) {
    return static_cast<std::size_t>(a.slab_start(slab + 1)) * kLanes * b.stride;
  };
  // The last slab reaches every row, and writes to the product itself.
  std::vector<Aligned<Real>> parts(last);
  for (int slab = 0; slab < last; ++slab) parts[slab].reserve(size(slab));
  parallel_for_fixed(a.slabs(), threads, [&](int slab) {
    if (slab < last) parts[slab].resize(size(slab));
    add_slab(a, b, slab < last ? parts[slab].data() : product[0], slab);
  });
  for (const Aligned<Real>& part : parts) add_to(product[0], part.data(), part.size());
}

template <class Real>
void multiply(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads, bool add) {
  shape(product, a.rows, b.columns);
  parallel_ranges(a.rows, 8 * kStrip, threads_for(0.1 * a.rows * b.rows * b.stride, threads),
                  [&](int begin, int end) { dense_rows(a, b, product, begin, end, false, add); });
}

template <class Real>
void multiply_transposed(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads) {
  shape(product, a.columns, b.columns);
  parallel_ranges(a.columns, kStrip, threads_for(0.1 * a.columns * b.rows * b.stride, threads),
                  [&](int begin, int end) { dense_rows(a, b, product, begin, end, true, false); });
}

template void multiply(const Symmetric<float>&, const Dense<float>&, Dense<float>&, int);
template void multiply(const Symmetric<double>&, const Dense<double>&, Dense<double>&, int);
template void multiply(const Dense<float>&, const Dense<float>&, Dense<float>&, int, bool);
template void multiply(const Dense<double>&, const Dense<double>&, Dense<double>&, int, bool);
template void multiply_transposed(const Dense<float>&, const Dense<float>&, Dense<float>&, int);
template void multiply_transposed(const Dense<double>&, const Dense<double>&, Dense<double>&, int);

}  // namespace mssc
