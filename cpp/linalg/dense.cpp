#include "linalg/dense.h"

#include "linalg/strip.h"

namespace mssc {
namespace {

constexpr int kRun = 4;  // tiles that are used as they are, and then transposed while still in the cache

// Adds a band's share of some columns of the product.
template <class Strip, class Real>
MSSC_KERNEL void add_band(const Symmetric<Real>& a, const Real* b, std::size_t stride, Real* product,
                          int band) {
  const Real* tiles = &a.data[a.tile_index(band, 0)];
  const std::size_t ahead = a.data.size() - a.tile_index(band, 1) >= kRun * a.kTile ? kRun * a.kTile : 0;
  const auto rows_of_b = [&](int tile) { return Operand<Real>{b + tile * kLanes * stride, stride, kLanes}; };
  for (int first = 0; first <= band; first += kRun) {
    for (int row = 0; row < kLanes; row += Strip::kRows) {
      Strip strip;
      for (int t = first; t < std::min(band + 1, first + kRun); ++t)
        strip.add({tiles + t * a.kTile + row * kLanes, kLanes, 1}, rows_of_b(t), kLanes);
      strip.store(product + (band * kLanes + row) * stride, stride, true);
    }
    for (int t = first; t < std::min(band, first + kRun); ++t)
      for (int row = 0; row < kLanes; row += Strip::kRows) {
        prefetch(tiles + t * a.kTile + row * kLanes + ahead, Strip::kRows * kLanes);
        Strip strip;
        strip.add({tiles + t * a.kTile + row, 1, kLanes}, rows_of_b(band), kLanes);
        strip.store(product + (t * kLanes + row) * stride, stride, true);
      }
  }
}

// One tile's rows of some columns of the product.
template <class Strip, class Real>
MSSC_KERNEL void dense_band(Operand<Real> a, const Real* b, std::size_t stride, int depth, Real* product,
                            bool add) {
  for (int row = 0; row < kLanes; row += Strip::kRows) {
    Strip strip;
    strip.add({a.data + row * a.down, a.down, a.across}, {b, stride, kLanes}, depth);
    strip.store(product + row * stride, stride, add);
  }
}

}  // namespace

template <class Real>
void multiply(const Symmetric<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads) {
  product.reshape(a.n, b.columns);
  const int last = a.slabs() - 1;
  const std::size_t band_size = kLanes * b.stride;
  // The last slab reaches every row, and writes to the product itself.
  std::vector<std::size_t> starts{0};
  for (int slab = 0; slab < last; ++slab)
    starts.push_back(starts.back() + a.slab_start(slab + 1) * band_size);
  Scratch<Real> parts(starts.back());
  parallel_for_fixed(a.slabs(), threads, [&](int slab) {
    Real* part = slab < last ? parts.data() + starts[slab] : product[0];
    std::fill_n(part, a.slab_start(slab + 1) * band_size, Real(0));
    for (int band = a.slab_start(slab), end = a.slab_start(slab + 1); band < end; ++band)
      for_strips<Real>(0, b.stride / kLanes, [&]<class Strip>(int tile, std::type_identity<Strip>) {
        add_band<Strip>(a, b[0] + tile * kLanes, b.stride, part + tile * kLanes, band);
      });
  });
  parallel_ranges(
      static_cast<int>(a.slab_start(last) * band_size), 1 << 13, threads, [&](int begin, int end) {
        Real* sums = product[0];
        for (int slab = 0; slab < last; ++slab) {
          const Real* part = &parts[starts[slab]];
          const int reach = static_cast<int>(std::min<std::size_t>(end, starts[slab + 1] - starts[slab]));
#pragma omp simd
          for (int e = begin; e < reach; ++e) sums[e] += part[e];
        }
      });
}

template <class Real>
void multiply(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads, bool add) {
  product.reshape(a.rows, b.columns, threads);
  parallel_for_fixed(
      blocks_for(a.rows), threads_for(0.1 * a.rows * b.rows * b.stride, threads), [&](int band) {
        const Operand<Real> rows{a[band * kLanes], static_cast<std::size_t>(a.stride), 1};
        for_strips<Real>(0, b.stride / kLanes, [&]<class Strip>(int tile, std::type_identity<Strip>) {
          dense_band<Strip>(rows, b[0] + tile * kLanes, b.stride, b.rows,
                            product[band * kLanes] + tile * kLanes, add);
        });
      });
}

template <class Real>
void multiply_transposed(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads,
                         bool symmetric) {
  product.reshape(a.columns, b.columns);
  parallel_for(blocks_for(a.columns), threads_for(0.1 * a.columns * b.rows * b.stride, threads),
               [&](int band) {
                 const Operand<Real> rows{a[0] + band * kLanes, 1, static_cast<std::size_t>(a.stride)};
                 for_strips<Real>(symmetric ? band : 0, b.stride / kLanes,
                                  [&]<class Strip>(int tile, std::type_identity<Strip>) {
                                    dense_band<Strip>(rows, b[0] + tile * kLanes, b.stride, b.rows,
                                                      product[band * kLanes] + tile * kLanes, false);
                                  });
               });
  for (int i = kLanes; symmetric && i < product.stride; ++i)
    for (int j = 0; j < i / kLanes * kLanes; ++j) product[i][j] = product[j][i];
}

template void multiply(const Symmetric<float>&, const Dense<float>&, Dense<float>&, int);
template void multiply(const Symmetric<double>&, const Dense<double>&, Dense<double>&, int);
template void multiply(const Dense<float>&, const Dense<float>&, Dense<float>&, int, bool);
template void multiply(const Dense<double>&, const Dense<double>&, Dense<double>&, int, bool);
template void multiply_transposed(const Dense<float>&, const Dense<float>&, Dense<float>&, int, bool);
template void multiply_transposed(const Dense<double>&, const Dense<double>&, Dense<double>&, int, bool);

}  // namespace mssc
