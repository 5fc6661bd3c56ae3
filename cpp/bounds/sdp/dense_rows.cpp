#include "bounds/sdp/dense_rows.h"

#include <numeric>

#include "bounds/sdp/block.h"

namespace mssc {
namespace {

constexpr double kParallel = 1e-9;  // a load that is this near to a multiple of the weights counts as one
constexpr int kBisections = 50;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// For each direction u, adds a band's share of Y u and then of [Y > 0] u^2 to `sums`, without the diagonal.
template <class Real>
MSSC_KERNEL void measure_band(const Iterate<Real>& at, const Dense<Real>& directions, int band, Real* sums) {
  constexpr int kTile = Symmetric<Real>::kTile;
  const int count = 2 * directions.rows;
  Aligned<Real> along(count * kTile);
  for (int tile = 0; tile <= band; ++tile) {
    const std::size_t first = at.state.tile_index(band, tile);
    const Real *state = &at.state.data[first], *reflected = &at.reflected.data[first];
    alignas(64) Real entries[2][kTile];
#pragma omp simd
    for (int e = 0; e < kTile; ++e) {
      entries[0][e] = (state[e] + reflected[e]) / 2;
      entries[1][e] = entries[0][e] > 0 ? 1 : 0;
    }
    for (int e = 0; e < kTile && tile == band; e += kLanes + 1) entries[0][e] = entries[1][e] = 0;
    for (int s = 0; s < count; ++s) {
      const Real *u = directions[s / 2], *y = entries[s % 2];
      Real of_columns[kLanes], of_rows[kLanes], down[kLanes] = {};
      MSSC_LANES(j) {
        of_columns[j] = u[tile * kLanes + j] * (s % 2 ? u[tile * kLanes + j] : 1);
        of_rows[j] = u[band * kLanes + j] * (s % 2 ? u[band * kLanes + j] : 1);
      }
      Real* across = &along[s * kTile];
      for (int i = 0; i < kLanes; ++i, y += kLanes, across += kLanes) {
        MSSC_LANES(j) {
          across[j] += y[j] * of_columns[j];
          down[j] += y[j] * of_rows[i];
        }
      }
      if (tile < band) MSSC_LANES(j) sums[s * directions.stride + tile * kLanes + j] += down[j];
    }
  }
  for (int s = 0; s < count; ++s)
    for (int i = 0; i < kLanes; ++i)
      sums[s * directions.stride + band * kLanes + i] += lane_sum(&along[s * kTile + i * kLanes]);
}

// An open point's rows are all left out at rates up to `out`, all kept from `kept` on, and shared between.
struct Exit {
  double out, kept, rows;
};

// The nearest rate at which `count` rows are left out.
double settle_rate(const std::vector<Exit>& exits, double count, double rate) {
  const auto excess = [&](double at) {
    double sum = -count;
    for (const auto& [out, kept, rows] : exits)
      sum += at >= kept ? 0 : at <= out ? rows : rows * (kept - at) / (kept - out);
    return sum;
  };
  const double first = excess(rate);
  if (first == 0) return rate;
  double far = rate;
  for (const Exit& exit : exits) far = first > 0 ? std::max(far, exit.kept) : std::min(far, exit.out);
  for (int step = 0; step < kBisections; ++step) {
    const double middle = (rate + far) / 2;
    (excess(middle) * first > 0 ? rate : far) = middle;
  }
  return far;
}

}  // namespace

template <class Real>
DenseRows<Real>::DenseRows(const Problem& problem, const BlockLayout& layout, RowMultipliers start)
    : problem_(problem), layout_(layout), multipliers_(std::move(start)), blocks_(layout.size()) {
  const int n = problem.points.n;
  const std::vector<double>& w = problem.points.w;
  for (double weight : w) root_.push_back(std::sqrt(weight));
  add_column(root_, 0, 0);
  for (int r = 0; r < layout.limits.count; ++r) {
    std::vector<double> u(n);
    for (int i = 0; i < n; ++i) u[i] = layout.limits.load(i)[r] / root_[i];
    const double norm = std::sqrt(dot(u, u)), centre = layout.whole ? dot(u, root_) / dot(root_, root_) : 0;
    for (int i = 0; i < n; ++i) u[i] -= centre * root_[i];
    add_column(std::move(u), centre, norm);
  }
  if (layout.whole && spanning_.size() == 1) spanning_.clear();
  directions_.reset(static_cast<int>(spanning_.size()), n);
  for (int s = 0; s < directions_.rows; ++s)
    for (int i = 0; i < n; ++i)
      directions_[s][i] = static_cast<Real>(columns_[spanning_[s]].u[i] / columns_[spanning_[s]].norm);
  for (const Column& a : columns_)
    for (const Column& b : columns_)
      correlation_.push_back(a.norm > 0 && b.norm > 0 ? dot(a.u, b.u) / a.norm / b.norm : 0);

  const std::size_t count = columns_.size();
  for (Block& block : blocks_) {
    block.numbers.resize(2 * count * n);
    for (double* next = block.numbers.data(); std::ssize(block.rows) < n; next += 2 * count)
      block.rows.push_back({next, next + count, 0, 0, 0});
    block.terms.left.reset(n, 2 * directions_.rows);
    block.terms.right.reset(2 * directions_.rows, n);
  }
  const Outliers& outliers = problem.outliers;
  if (outliers.priced() || outliers.count > 0) rate_ = outliers.rate(multipliers_.prices);
}

template <class Real>
void DenseRows<Real>::add_column(std::vector<double> u, double centre, double uncentred_norm) {
  double norm = std::sqrt(dot(u, u));
  if (norm > kParallel * uncentred_norm) {
    spanning_.push_back(static_cast<int>(columns_.size()));
  } else {
    norm = 0;
    u.assign(u.size(), 0);
  }
  columns_.push_back({std::move(u), centre, norm});
}

template <class Real>
void DenseRows<Real>::measure(int t, const AdmmBlock<Real>& from) {
  const Iterate<Real>& at = from.iterate();
  const StiffDiagonal<Real>& diagonal = from.diagonal();
  Block& block = blocks_[t];
  const std::size_t stride = directions_.stride;
  block.partial.resize(spanning_.empty() ? 0 : at.state.slabs());
  parallel_for_fixed(static_cast<int>(block.partial.size()), from.threads(), [&](int slab) {
    block.partial[slab].assign(2 * directions_.rows * stride, 0);
    for (int band = at.state.slab_start(slab); band < at.state.slab_start(slab + 1); ++band)
      measure_band(at, directions_, band, block.partial[slab].data());
  });
  for (int j = 0; j < at.state.n; ++j) {
    Row& row = block.rows[j];
    row.diagonal = layout_.whole ? from.unclipped_diagonal(j) : (at.state(j, j) + at.reflected(j, j)) / 2;
    row.mobility = 1 / diagonal[j];
    row.spectral_diagonal = diagonal.projected(j);
    // Entries at 0 may start to move too, so no load's slope counts as far below that of the weights.
    double least = 0;
    for (int s = 0; s < directions_.rows; ++s) {
      double sum = 0, share = 0;
      for (const Aligned<Real>& part : block.partial) {
        sum += part[2 * s * stride + j];
        share += part[(2 * s + 1) * stride + j];
      }
      const int c = spanning_[s];
      row.sums[c] = sum * columns_[c].norm;
      row.roots[c] = std::sqrt(std::max(share, least) * sdp::kRowDamping / 2) * columns_[c].norm;
      if (s == 0) least = sdp::kLeastSlope * std::max(share, 1.0 / problem_.k);
    }
  }
}

// A multiplier of the row rises by `change`, in the weighted matrix and over the penalty.
template <class Real>
void DenseRows<Real>::move(Row& row, int column, double change, double on_diagonal) const {
  const double* correlation = &correlation_[column * columns_.size()];
  for (int c : spanning_) row.sums[c] -= change * row.roots[column] * row.roots[c] * correlation[c];
  row.diagonal -= change * on_diagonal * row.mobility;
}

template <class Real>
double DenseRows<Real>::diagonal_coefficient(int t, int load, int j, bool high) const {
  const Range range = layout_.limits.of(t)[load];
  return columns_[load + 1].u[j] - (high ? range.high : range.low) / root_[j];
}

template <class Real>
void DenseRows<Real>::ascend_limit(int t, int load, int j, double rho) {
  const int c = load + 1;
  Row& row = blocks_[t].rows[j];
  double& multiplier = multipliers_.limits[place(t, load, j)];
  // First the end that the multiplier belongs to, and the other one if that lets go.
  for (bool high : {multiplier > 0, !(multiplier > 0)}) {
    const double on_diagonal = diagonal_coefficient(t, load, j, high);
    const double slope = row.roots[c] * row.roots[c] + on_diagonal * on_diagonal * row.mobility;
    if (!(slope > 0 && slope < kInfinity)) continue;
    const double excess = row.sums[c] + columns_[c].centre * root_[j] + on_diagonal * row.diagonal;
    const double wanted = multiplier + excess / slope * rho * root_[j];
    const double next = high ? positive(wanted) : lesser(wanted, 0.0);
    if (next != multiplier) move(row, c, (next - multiplier) / (rho * root_[j]), on_diagonal);
    multiplier = next;
    if (next != 0) return;
  }
}

template <class Real>
void DenseRows<Real>::ascend_prices(double rho) {
  const int n = problem_.points.n;
  const Outliers& outliers = problem_.outliers;
  const std::vector<double>& w = problem_.points.w;
  std::vector<double>& prices = multipliers_.prices;
  const auto standing = [&](int j) { return outliers.empty() ? Standing::kKept : outliers.standing[j]; };
  const auto cap = [&](int j) { return rate_ * outliers.rows[j] - outliers.fee[j]; };
  const double average = columns_[0].norm * columns_[0].norm / problem_.k;

  std::vector<double> sum(n), span(n);  // each row's sum, and the rise in its price that adds 1 to that
  std::vector<int> far_out;
  for (int j = 0; j < n; ++j) {
    double slope = 0, spectral = 0;
    for (const Block& block : blocks_) {
      const Row& row = block.rows[j];
      sum[j] += row.sums[0] / root_[j] + row.diagonal;
      slope += row.roots[0] * row.roots[0] + w[j] * row.mobility;
      spectral += row.spectral_diagonal;
    }
    // A row that has to grow will soon move in all the entries of its cluster, which weighs 1 / Z_jj.
    if (standing(j) != Standing::kOut) slope += positive(1 - sum[j]) * lesser(w[j] / spectral, average);
    span[j] = rho * w[j] / slope;
    if (standing(j) == Standing::kOpen && sum[j] < sdp::kAbsent && prices[j] >= cap(j)) far_out.push_back(j);
  }
  if (!outliers.priced() && outliers.count > 0) {
    // Few of these will come back if the rate rises, so together they hold it back like one.
    for (int j : far_out) span[j] *= far_out.size();
    std::vector<Exit> exits;
    for (int j = 0; j < n; ++j) {
      if (standing(j) != Standing::kOpen) continue;
      const double out = prices[j] - sum[j] * span[j] + outliers.fee[j], rows = outliers.rows[j];
      exits.push_back({out / rows, (out + span[j]) / rows, rows});
    }
    rate_ = settle_rate(exits, outliers.count, rate_);
    work_ += 2.0 * kBisections * exits.size();
  }
  for (int j = 0; j < n; ++j) {
    double next = prices[j] + ((standing(j) != Standing::kOut) - sum[j]) * span[j];
    if (standing(j) == Standing::kOpen) next = lesser(next, cap(j));
    for (Block& block : blocks_) move(block.rows[j], 0, (prices[j] - next) / (rho * root_[j]), root_[j]);
    prices[j] = next;
  }
}

template <class Real>
void DenseRows<Real>::ascend(double rho) {
  const int n = problem_.points.n, loads = layout_.limits.count;
  const int passes = loads + !layout_.whole > 1 ? sdp::kRowPasses : 1;
  for (int pass = 0; pass < passes; ++pass) {
    if (!layout_.whole) ascend_prices(rho);
    for (int t = 0; t < layout_.size(); ++t)
      for (int j = 0; j < n; ++j)
        for (int load = 0; load < loads; ++load) ascend_limit(t, load, j, rho);
  }
  work_ +=
      1.0 * layout_.size() * n *
      (passes * columns_.size() * (60.0 + spanning_.size()) + 0.06 * sizeof(Real) * n * spanning_.size());
}

// An end of a range makes a box if its multiplier moves the diagonal entry more than the rest of the row.
template <class Real>
void DenseRows<Real>::narrow_box(int t, int load, int j, bool high, double unit) {
  const Row& row = blocks_[t].rows[j];
  CostTerms<Real>& terms = blocks_[t].terms;
  const int c = load + 1;
  const double on_diagonal = diagonal_coefficient(t, load, j, high);
  const double slope = on_diagonal * on_diagonal * row.mobility;
  if (!(slope > row.roots[c] * row.roots[c] && slope < kInfinity)) return;
  const double edge = -(row.sums[c] + columns_[c].centre * root_[j]) / on_diagonal;
  Range& box = terms.boxes[j];
  if (high == (on_diagonal < 0)) {
    box.low = std::max(box.low, edge);
  } else {
    box.high = std::min(box.high, positive(edge));
  }
  const double multiplier = multipliers_.limits[place(t, load, j)];
  if (high == (multiplier > 0)) terms.boxed[j] += multiplier * on_diagonal / (root_[j] * unit);
}

template <class Real>
const CostTerms<Real>& DenseRows<Real>::terms(int t, double unit) {
  const int n = problem_.points.n;
  CostTerms<Real>& terms = blocks_[t].terms;
  const auto multiplier = [&](int c, int j) {
    return c > 0 ? multipliers_.limits[place(t, c - 1, j)] : layout_.whole ? 0 : -multipliers_.prices[j];
  };
  terms.diagonal.assign(n, 0);
  terms.boxed.assign(n, 0);
  terms.boxes.assign(layout_.limits.empty() ? 0 : n, {0, kInfinity});
  for (int j = 0; j < n; ++j) {
    for (int s = 0; s < directions_.rows; ++s) {
      const Column& column = columns_[spanning_[s]];
      const double weighted = multiplier(spanning_[s], j) / (root_[j] * unit);
      terms.left[j][2 * s] = terms.right[2 * s + 1][j] = static_cast<Real>(weighted * column.norm / 2);
      terms.left[j][2 * s + 1] = terms.right[2 * s][j] = directions_[s][j];
      terms.diagonal[j] += weighted * column.u[j];
    }
    for (int load = 0; load < layout_.limits.count; ++load) {
      const Range range = layout_.limits.of(t)[load];
      terms.diagonal[j] -= range.most(multiplier(load + 1, j)) / problem_.points.w[j] / unit;
      for (bool high : {false, true}) narrow_box(t, load, j, high, unit);
    }
  }
  return terms;
}

template <class Real>
RowMultipliers DenseRows<Real>::multipliers() const {
  RowMultipliers result = multipliers_;
  if (layout_.whole)
    for (int j = 0; j < problem_.points.n; ++j) {
      result.prices[j] = 0;
      for (int load = 0; load < layout_.limits.count; ++load)
        result.prices[j] += columns_[load + 1].centre * result.limits[place(0, load, j)];
    }
  for (std::vector<double>* values : {&result.prices, &result.limits})
    for (double& value : *values)
      if (std::abs(value) < kUnderflow) value = 0;
  return result;
}

template class DenseRows<float>;
template class DenseRows<double>;

}  // namespace mssc
