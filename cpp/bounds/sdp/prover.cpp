#include "bounds/sdp/prover.h"

#include <numeric>

#include "linalg/lapack.h"

namespace mssc {
namespace {

constexpr int kBatch = 64;  // vectors solved for between looks at the clock

// Turns the vectors towards the least eigenvectors of the factored matrix.
void iterate_inverse(int n, const double* factor, std::vector<double>& vectors, const Control& control) {
  const int count = static_cast<int>(vectors.size() / n);
  for (int step = 0; step < 3; ++step) {
    for (int first = 0; first < count && !control.stopped(); first += kBatch) {
      double* batch = &vectors[static_cast<std::size_t>(first) * n];
      trsm("LT", n, std::min(kBatch, count - first), factor, n, batch, n);
      trsm("LN", n, std::min(kBatch, count - first), factor, n, batch, n);
    }
    for (auto v = vectors.begin(); v != vectors.end() && !control.stopped(); v += n) {
      for (auto u = vectors.begin(); u != v; u += n) {
        double along = 0;
#pragma omp simd reduction(+ : along)
        for (int i = 0; i < n; ++i) along += u[i] * v[i];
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
  if (task_.control.stopped()) return false;
  if (surplus < 2 * margin) {
    admm_.track_closely();
    return false;
  }
  DualPoint dual = admm_.dual_point();
  const double wanted = goal + std::max(margin, 0.05 * surplus);
  if (!prove(dual, wanted, task_.control, nullptr))
    prove_and_probe(std::move(dual), 6 * surplus, task_.control);
  return task_.closed();
}

template <class Real>
void Prover<Real>::report(bool probe) {
  for (int pass = 0; pass < 2 && !task_.control.stopped(); ++pass) {
    admm_.estimate(1);
    if (task_.control.stopped()) return;
    const double estimate = admm_.estimate(1);
    const double slack = sdp::kReportSlack * std::abs(task_.goal() - estimate) + task_.allowance();
    if (!(estimate > 0) || task_.control.stopped()) return;
    if (!probe) return void(prove_with_slack(admm_.dual_point(), slack, task_.control, nullptr));
    prove_and_probe(admm_.dual_point(), slack, task_.control);
    if (task_.proven > estimate - 5 * slack) return;
  }
}

template <class Real>
void Prover<Real>::prove_what_holds(const Control& control) {
  const double rough = admm_.estimate(1);
  const double distance =
      std::min(std::abs(task_.goal() - rough), 0.03 * std::abs(rough)) + 0.1 * task_.allowance();
  // If a root has to give up much of its estimate, the probes find the reason, and it tries again.
  for (int retries = task_.depth == 0 ? sdp::kRetries : 0; !control.stopped(); --retries) {
    const double estimate = settle_estimate(0.005 * distance, task_.proven), slack = 0.02 * distance;
    if (!(estimate > task_.proven) || control.stopped()) return;
    DualPoint dual = admm_.dual_point();
    if (retries == 0) return void(prove_with_slack(std::move(dual), slack, control, nullptr));
    if (prove(dual, estimate - slack, control, nullptr)) return;
    prove_and_probe(std::move(dual), 8 * slack, control);
  }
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

template <class Real>
double Prover<Real>::proof_work() const {
  const double n = task_.problem().points.n;
  return admm_.layout().size() * n * n * (20 + 0.6 * task_.problem().points.d + 0.025 * n);
}

// If the dual point supports the wanted bound, it is used up as the evidence.
template <class Real>
bool Prover<Real>::prove(DualPoint& dual, double wanted, const Control& control, Factors* factors) {
  work_ += proof_work();
  const auto bound = safe_bound(task_.problem(), dual, wanted, task_.threads, control, factors);
  if (bound) task_.prove(*bound, std::move(dual).evidence(wanted));
  return bound.has_value();
}

// Gives up ever more of the estimate until the rest is safe.
template <class Real>
bool Prover<Real>::prove_with_slack(DualPoint dual, double slack, const Control& control, Factors* factors) {
  const double floor = factors ? 0 : task_.proven;
  for (; slack > 0 && dual.estimate - slack > floor && !control.stopped(); slack *= 4)
    if (prove(dual, dual.estimate - slack, control, factors)) return true;
  return false;
}

// Many eigenvalues crowd at the threshold, and the warm basis can lose some for good. The factorisation
// behind a weaker bound shows where they are.
template <class Real>
void Prover<Real>::prove_and_probe(DualPoint dual, double slack, const Control& control) {
  const int n = task_.problem().points.n;
  std::vector<double> probes(std::min(std::clamp(n / 32, sdp::kFewestProbes, sdp::kMostProbes), n / 2) * n);
  Factors factors;
  for (double& value : probes) value = task_.random.uniform() - 0.5;
  if (!prove_with_slack(std::move(dual), slack, control, &factors)) return;
  for (int block = 0; block < std::ssize(factors); ++block) {
    std::vector<double> found = probes;
    iterate_inverse(n, factors[block].data(), found, control);
    work_ += 1.2 * n * found.size();
    admm_.widen(block, found);
  }
}

template class Prover<float>;
template class Prover<double>;

}  // namespace mssc
