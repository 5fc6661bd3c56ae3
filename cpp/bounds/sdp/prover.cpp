#include "bounds/sdp/prover.h"

#include <numeric>

#include "linalg/lapack.h"

namespace mssc {
namespace {

// Turns the vectors towards the least eigenvectors of the factored matrix.
void iterate_inverse(int n, const double* factor, std::vector<double>& vectors) {
  const int count = static_cast<int>(vectors.size() / n);
  for (int step = 0; step < 3; ++step) {
    trsm("LT", n, count, factor, n, vectors.data(), n);
    trsm("LN", n, count, factor, n, vectors.data(), n);
    for (auto v = vectors.begin(); v != vectors.end(); v += n) {
      for (auto u = vectors.begin(); u != v; u += n) {
        const double along = std::inner_product(u, u + n, v, 0.0);
        for (int i = 0; i < n; ++i) v[i] -= along * u[i];
      }
      const double norm = std::sqrt(std::inner_product(v, v + n, v, kUnderflow));
      for (int i = 0; i < n; ++i) v[i] /= norm;
    }
  }
}

}  // namespace

template <class Real>
bool Prover<Real>::try_to_close() {
  const double goal = task_.goal(), margin = 0.01 * task_.allowance();
  const double surplus = settle_estimate(margin, goal + 2 * margin) - goal;
  if (surplus < 2 * margin) {
    admm_.track_closely();
    return false;
  }
  DualPoint dual = admm_.dual_point();
  const double wanted = goal + std::max(margin, 0.05 * surplus);
  if (!prove(dual, wanted, task_.control, nullptr)) prove_and_probe(std::move(dual), 6 * surplus);
  return task_.closed();
}

template <class Real>
void Prover<Real>::report() {
  const double estimate = admm_.estimate(2);
  if (estimate > 0)
    prove_and_probe(admm_.dual_point(), 0.2 * std::abs(task_.goal() - estimate) + task_.allowance());
}

template <class Real>
void Prover<Real>::prove_what_holds(const Control& control) {
  const double rough = admm_.estimate(1);
  const double distance =
      std::min(std::abs(task_.goal() - rough), 0.03 * std::abs(rough)) + 0.1 * task_.allowance();
  if (settle_estimate(0.005 * distance, task_.proven) > task_.proven)
    prove_with_slack(admm_.dual_point(), 0.02 * distance, control, nullptr);
}

// Refines the estimate until it moves by less than `precision`, or falls below `floor`.
template <class Real>
double Prover<Real>::settle_estimate(double precision, double floor) {
  double estimate = admm_.estimate(1);
  for (int step = 0; step < sdp::kMostRefinements && estimate > floor && !task_.control.stopped(); ++step) {
    const double before = std::exchange(estimate, admm_.estimate(1));
    if (before - estimate < std::max(precision, 0.05 * (estimate - task_.goal()))) break;
  }
  return estimate;
}

// If the dual point supports the wanted bound, it is used up as the evidence.
template <class Real>
bool Prover<Real>::prove(DualPoint& dual, double wanted, const Control& control,
                         std::vector<double>* factor) {
  const double n = task_.problem().points.n;
  work_ += n * n * (30 + 0.5 * task_.problem().points.d + 0.03 * n);
  const auto bound = safe_bound(task_.problem(), dual, wanted, task_.threads, control, factor);
  if (bound) task_.prove(*bound, std::move(dual).evidence());
  return bound.has_value();
}

// Gives up ever more of the estimate until the rest is safe.
template <class Real>
bool Prover<Real>::prove_with_slack(DualPoint dual, double slack, const Control& control,
                                    std::vector<double>* factor) {
  const double floor = factor ? 0 : task_.proven;
  for (; slack > 0 && dual.estimate - slack > floor && !control.stopped(); slack *= 4)
    if (prove(dual, dual.estimate - slack, control, factor)) return true;
  return false;
}

// Many eigenvalues crowd at the threshold, and the warm basis can lose some for good. The factorisation
// behind a weaker bound shows where they are.
template <class Real>
void Prover<Real>::prove_and_probe(DualPoint dual, double slack) {
  const int n = task_.problem().points.n;
  std::vector<double> probes(std::min(std::max(sdp::kProbes, n / 32), n / 2) * n), factor;
  for (double& value : probes) value = task_.random.uniform() - 0.5;
  if (!prove_with_slack(std::move(dual), slack, task_.control, &factor)) return;
  iterate_inverse(n, factor.data(), probes);
  admm_.widen(probes);
}

template class Prover<float>;
template class Prover<double>;

}  // namespace mssc
