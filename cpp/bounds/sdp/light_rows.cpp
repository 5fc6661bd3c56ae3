#include "bounds/sdp/light_rows.h"

#include <numeric>

#include "bounds/sdp/tuning.h"

namespace mssc {
namespace {

constexpr int kMostNewtonSteps = 20;

// Calls visit(j, index) for the entries (i, j) of a whole row, padding included.
template <class Real, class Visit>
MSSC_INLINE void for_row(const Symmetric<Real>& matrix, int i, const Visit& visit) {
  for (int first = 0; first < matrix.n; first += kLanes) {
    const std::size_t start = first <= i ? matrix.index(i, first) : matrix.index(first, i);
    if (first <= i) {
      MSSC_LANES(j) visit(first + j, start + j);
    } else {
      for (int j = 0; j < kLanes; ++j) visit(first + j, start + j * kLanes);
    }
  }
}

// The a that moves q' max(0, y + a direction) some of the way to q_i. That sum is convex in a, so
// Newton's method overshoots once at most.
template <class Real>
MSSC_INLINE Real find_shift(const Real* y, const Real* direction, const Real* q, int size, int i) {
  Real shift = 0, wanted = 0;
  for (int step = 0; step < kMostNewtonSteps; ++step) {
    Real sum = 0, slope = 0;
#pragma omp simd reduction(+ : sum, slope)
    for (int j = 0; j < size; ++j) {
      const Real value = y[j] + shift * direction[j], gain = direction[j] * q[j];
      sum += positive(value) * q[j];
      slope += value > 0 ? gain : 0;
    }
    if (step == 0) wanted = sum + static_cast<Real>(sdp::kPriceStep) * (q[i] - sum);
    if (std::abs(wanted - sum) <= Real(step == 0 ? 1e-5 : 1e-3) * q[i]) return shift;
    shift += (wanted - sum) / greater(slope, direction[i] * q[i]);
  }
  return 0;
}

template <class Real>
MSSC_KERNEL void settle_row(int i, const Real* q, const Real* direction, const Symmetric<Real>& cost,
                            Real step, Iterate<Real>& at, Real* y) {
  Real *state = at.state.data.data(), *reflected = at.reflected.data.data();
  const Real* price = cost.data.data();
  for_row(cost, i, [&](int j, std::size_t e) {
    const Real primal = (state[e] + reflected[e]) / 2, below = lesser(state[e] - step * price[e], Real(0));
    y[j] = primal > 0 ? primal : below;
  });
  const Real shift = find_shift(y, direction, q, padded(cost.n), i);
  if (shift == 0) return;
  for_row(cost, i, [&](int j, std::size_t e) {
    state[e] += shift * direction[j];
    reflected[e] = 2 * positive(y[j] + shift * direction[j]) - state[e];
  });
  const int first = i / kLanes * kLanes;
  for (int j = first; j < first + kLanes; ++j) {
    state[cost.index(j, i)] = state[cost.index(i, j)];
    reflected[cost.index(j, i)] = reflected[cost.index(i, j)];
  }
}

}  // namespace

std::vector<int> light_rows(const Problem& problem, const Labels& labels) {
  std::vector<double> weight(problem.k);
  for (int i = 0; i < problem.points.n; ++i) weight[labels[i]] += problem.points.w[i];
  const double average = std::accumulate(weight.begin(), weight.end(), 0.0) / problem.k;
  std::vector<int> rows;
  for (int i = 0; i < problem.points.n; ++i)
    if (weight[labels[i]] < sdp::kLightCluster * average) rows.push_back(i);
  return rows;
}

template <class Real>
void settle_prices(const std::vector<int>& rows, const std::vector<Real>& q, const Symmetric<Real>& cost,
                   Real step, const StiffDiagonal<Real>& diagonal, Iterate<Real>& at) {
  if (rows.empty()) return;
  std::vector<Real> direction = q, y(q.size());
  for (int i : rows) {
    direction[i] = static_cast<Real>(2 * q[i] / diagonal[i]);
    settle_row(i, q.data(), direction.data(), cost, step, at, y.data());
    direction[i] = q[i];
  }
}

template void settle_prices(const std::vector<int>&, const std::vector<float>&, const Symmetric<float>&,
                            float, const StiffDiagonal<float>&, Iterate<float>&);
template void settle_prices(const std::vector<int>&, const std::vector<double>&, const Symmetric<double>&,
                            double, const StiffDiagonal<double>&, Iterate<double>&);

}  // namespace mssc
