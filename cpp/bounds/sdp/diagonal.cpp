#include "bounds/sdp/diagonal.h"

#include "bounds/sdp/tuning.h"

namespace mssc {
namespace {

template <class Real>
Real squares(const Real* values, int count) {
  Real sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int j = 0; j < count; ++j) sum += values[j] * values[j];
  return sum;
}

}  // namespace

template <class Real>
void StiffDiagonal<Real>::before_projection(Symmetric<Real>& reflected) {
  for (int i = 0; i < reflected.n; ++i) {
    Entry& entry = entries_[i];
    const double extra = entry.stiffness - 1, slope = std::min(1.0, sdp::kSlope * entry.leverage);
    entry.r = reflected(i, i);
    entry.m = (entry.stiffness * entry.r - extra * (entry.z - slope * entry.m)) / (1 + extra * slope);
    reflected.set(i, i, static_cast<Real>(entry.m));
  }
}

template <class Real>
void StiffDiagonal<Real>::after_projection(Symmetric<Real>& reflected, const Dense<Real>& factor,
                                           const Dense<Real>& basis) {
  // An eigenvector that has just left may well return, and would meet too stiff an entry.
  const double memory = !std::exchange(has_learnt_, true) ? 0
                        : crowded_                        ? sdp::kCrowdedMemory
                                                          : sdp::kLeverageMemory;
  for (int i = 0; i < reflected.n; ++i) {
    Entry& entry = entries_[i];
    reflected.set(i, i, static_cast<Real>(entry.r));
    entry.z = squares(factor[i], factor.stride);
    entry.leverage = std::max<double>(squares(basis[i], factor.columns), memory * entry.leverage);
  }
}

template <class Real>
double StiffDiagonal<Real>::stable_stiffness(int i) const {
  return lesser(1 + (crowded_ ? sdp::kCrowdedStiffness : sdp::kStiffness) / entries_[i].leverage,
                sdp::kMostStiffness);
}

template class StiffDiagonal<float>;
template class StiffDiagonal<double>;

}  // namespace mssc
