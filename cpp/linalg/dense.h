// The SDP's matrices, and products with them. One register-tiled kernel serves all: BLAS has no packed
// symmetric product, and its overhead would dominate at these widths. Real is float or double.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/parallel.h"
#include "base/simd.h"

namespace mssc {

// A symmetric matrix as the square tiles of its lower triangle. Diagonal tiles hold both halves.
template <class Real>
struct Symmetric {
  static constexpr int kTile = kLanes * kLanes;

  // Zeros. The threads share the page faults.
  explicit Symmetric(int size = 0, int threads = 1) : n(size), data(tile_index(blocks_for(size), 0)) {
    parallel_for_fixed(slabs(), threads, [&](int slab) {
      std::fill(data.data() + tile_index(slab_start(slab), 0),
                data.data() + tile_index(slab_start(slab + 1), 0), Real(0));
    });
  }

  static std::size_t tile_index(int row, int column) {
    return (static_cast<std::size_t>(row) * (row + 1) / 2 + column) * kTile;
  }
  // Entry (i, j) of a tile on or below the diagonal.
  static std::size_t index(unsigned i, unsigned j) {
    return tile_index(i / kLanes, j / kLanes) + i % kLanes * kLanes + j % kLanes;
  }
  // The other copy of entry (i, j), i >= j, or the same one outside the diagonal tiles.
  static std::size_t mirror(unsigned i, unsigned j) {
    return i / kLanes == j / kLanes ? index(j, i) : index(i, j);
  }

  Real operator()(int i, int j) const { return data[i >= j ? index(i, j) : index(j, i)]; }
  void set(int i, int j, Real value) { data[index(i, j)] = data[mirror(i, j)] = value; }  // i >= j

  // Threads work on slabs: runs of tile rows that hold about equally many tiles. Small matrices are one slab,
  // as passing them between caches would cost more than a second core gains.
  int slabs() const { return n < 512 ? 1 : static_cast<int>(std::bit_floor(std::min(n / 160u, 16u))); }
  int slab_start(int slab) const {
    return static_cast<int>(std::lround(blocks_for(n) * std::sqrt(1.0 * slab / slabs())));
  }

  int n;
  Scratch<Real> data;
};

// A row-major matrix, with rows and columns padded with zeros to whole tiles.
template <class Real>
struct Dense {
  Dense(int height = 0, int width = 0) { reset(height, width); }

  void reset(int height, int width, int threads = 1) {
    rows = height;
    columns = width;
    stride = padded(width);
    data.clear();
    data.resize(static_cast<std::size_t>(padded(height)) * stride);
    parallel_for_fixed(blocks_for(height), threads_for(0.5 * data.size(), threads),
                       [&](int band) { std::fill_n((*this)[band * kLanes], kLanes * stride, Real(0)); });
  }
  // For a caller that overwrites every entry that matters: a matrix of the right shape needs no clearing.
  void reshape(int height, int width, int threads = 1) {
    if (rows != height || stride != padded(width)) reset(height, width, threads);
    columns = width;
  }
  Real* operator[](int i) { return data.data() + static_cast<std::size_t>(i) * stride; }
  const Real* operator[](int i) const { return data.data() + static_cast<std::size_t>(i) * stride; }

  int rows, columns, stride;
  Scratch<Real> data;
};

// Runs body(band) for each row of tiles, always on the same thread.
template <class Real, class Body>
void for_bands(const Symmetric<Real>& matrix, int threads, const Body& body) {
  parallel_for_fixed(matrix.slabs(), threads, [&](int slab) {
    for (int band = matrix.slab_start(slab), end = matrix.slab_start(slab + 1); band < end; ++band)
      body(band);
  });
}

// Runs body(i, first, index) for each row of each tile, padding included: the entries (i, first + lane) lie
// at index + lane.
template <class Real, class Body>
void for_tile_rows(const Symmetric<Real>& matrix, int threads, const Body& body) {
  for_bands(matrix, threads, [&](int band) {
    for (int tile = 0; tile <= band; ++tile)
      for (int row = 0; row < kLanes; ++row)
        body(band * kLanes + row, tile * kLanes, matrix.tile_index(band, tile) + row * kLanes);
  });
}

template <class Real>
void multiply(const Symmetric<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads);

// product = a b, or product += a b.
template <class Real>
void multiply(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads,
              bool add = false);

// product = a' b. If that is `symmetric`, half of it is copied from the other.
template <class Real>
void multiply_transposed(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& product, int threads,
                         bool symmetric = false);

template <class Real>
void transpose(const Dense<Real>& a, Dense<Real>& flipped) {
  flipped.reset(a.columns, a.rows);
  for (int i = 0; i < a.rows; ++i)
    for (int j = 0; j < a.columns; ++j) flipped[j][i] = a[i][j];
}

}  // namespace mssc
