#include "bounds/sdp/admm.h"

#include <numeric>

#include "base/parallel.h"
#include "linalg/simplex.h"

namespace mssc {
namespace {

constexpr double kForbidden = 1e30;

// One fused pass over a band of tiles: forms Z, moves the state towards it, and projects onto Y >= 0.
template <class Real>
MSSC_CLONES void update_band(const Dense<Real>& factor, const Dense<Real>& flipped,
                             const Symmetric<Real>& cost, Real step, Iterate<Real>& at, int band) {
  for (int tile = 0; tile <= band; ++tile)
    for (int row = 0; row < kLanes; row += kStrip) {
      Real z[kStrip][kLanes] = {};
      accumulate_strip(z, factor[band * kLanes + row], factor.stride, 1, flipped[0] + tile * kLanes,
                       flipped.stride, factor.columns);
      const std::size_t first = cost.tile_index(band, tile) + row * kLanes;
      Real *state = &at.state.data[first], *reflected = &at.reflected.data[first];
      const Real* price = &cost.data[first];
#pragma GCC unroll 8
      for (int r = 0; r < kStrip; ++r, state += kLanes, reflected += kLanes, price += kLanes) {
        MSSC_LANES(i) {
          const Real y = (state[i] + reflected[i]) / 2, residual = z[r][i] - y;
          const Real next = state[i] + Real(sdp::kRelaxation) * residual,
                     projected = positive(next - step * price[i]);
          state[i] = next;
          reflected[i] = 2 * projected - next;
        }
      }
    }
}

// The squared distance from `last` to (state + sign * reflected) / 2, which then replaces it.
template <class Real>
MSSC_CLONES double travel(const Iterate<Real>& at, Real sign, Real factor, Aligned<Real>& last,
                          std::size_t begin, std::size_t end) {
  Real sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t e = begin; e < end; ++e) {
    const Real now = factor * (at.state.data[e] + sign * at.reflected.data[e]) / 2;
    sum += (now - last[e]) * (now - last[e]);
    last[e] = now;
  }
  return sum;
}

// Runs body(slab, begin, end) over each slab's entries.
template <class Real, class Body>
void for_entries(const Symmetric<Real>& matrix, int threads, const Body& body) {
  parallel_for_fixed(matrix.slabs(), threads, [&](int slab) {
    body(slab, matrix.tile_index(matrix.slab_start(slab), 0),
         matrix.tile_index(matrix.slab_start(slab + 1), 0));
  });
}

}  // namespace

template <class Real>
Admm<Real>::Admm(const Problem& problem, Iterate<Real> start, Random random, int threads,
                 const Control& control)
    : problem_(problem),
      threads_(threads),
      at_(std::move(start)),
      cost_(problem.points.n),
      surcharge_(cost_.n),
      primal_space_(std::move(at_.basis), random, true),
      pool_(problem),
      negated_dual_(problem.points.n) {
  parallel_ranges(cost_.n, kLanes, threads, [&](int begin, int end) {
    std::vector<double> row(end);
    for (int i = begin; i < end && !control.stopped(); ++i) {
      cost_row(problem.points, i, row.data());
      for (int j = 0; j <= i; ++j) cost_.set(i, j, static_cast<Real>(lesser(row[j] / at_.unit, kForbidden)));
    }
  });
  for (auto [a, b] : problem.conflicts.pairs()) cost_.set(b, a, static_cast<Real>(kForbidden));
  pool_.assign(at_.cuts);
}

template <class Real>
bool Admm<Real>::project_spectral() {
  const int k = problem_.k, n = cost_.n;
  std::vector<double> x = primal_space_.refine(
      at_.reflected, padded(k + 3 + static_cast<int>(active_share_ * positive(rank() - k))), threads_);
  if (static_cast<int>(x.size()) < k - 1) return false;
  project_on_simplex(x, k - 1, 1);
  const int used =
      static_cast<int>(std::count_if(x.begin(), x.end(), [](double value) { return value > 0; }));
  primal_space_.keep(used + spare_ + used / 10, threads_);
  std::vector<Real> scale{1};
  for (int j = 0; j < used; ++j) scale.push_back(static_cast<Real>(std::sqrt(x[j])));
  factor_.reset(n, used + 1);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= used; ++j) factor_[i][j] = primal_space_.basis()[i][j] * scale[j];
  transpose(factor_, flipped_);
  return true;
}

template <class Real>
bool Admm<Real>::step() {
  dual_is_current_ = false;
  if (!project_spectral()) return false;
  const Real step = cost_step();
  parallel_for_fixed(cost_.slabs(), threads_, [&](int slab) {
    for (int band = cost_.slab_start(slab); band < cost_.slab_start(slab + 1); ++band)
      update_band(factor_, flipped_, cost_, step, at_, band);
  });
  pool_.project(at_.state, cost_, step, at_.reflected, cost_.slabs() > 1 ? threads_ : 1);
  work_ += primal_space_.step_work() + pool_.step_work() +
           cost_.data.size() * sizeof(Real) * (0.25 + 0.025 * rank());
  return true;
}

template <class Real>
void Admm<Real>::renew_cuts(const Cuts& fresh) {
  Cuts cuts = pool_.active();
  cuts.append(fresh);
  pool_.assign(cuts);
}

template <class Real>
void Admm<Real>::scale_penalty(double factor) {
  const Real shrink = static_cast<Real>(0.5 / factor);
  for_entries(cost_, threads_, [&](int, std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) {
      Real &state = at_.state.data[e], &reflected = at_.reflected.data[e];
      const Real primal = (state + reflected) / 2, dual = (state - reflected) * shrink;
      state = primal + dual;
      reflected = primal - dual;
    }
  });
  at_.rho *= factor;
  pool_.scale(static_cast<Real>(1 / factor));
  dual_is_current_ = false;
}

template <class Real>
void Admm<Real>::balance_penalty() {
  const bool first = last_primal_.empty();
  last_primal_.resize(cost_.data.size());
  last_dual_.resize(cost_.data.size());
  std::vector<double> primals(cost_.slabs()), duals(cost_.slabs());
  for_entries(cost_, threads_, [&](int slab, std::size_t begin, std::size_t end) {
    primals[slab] = travel(at_, Real(1), Real(1), last_primal_, begin, end);
    duals[slab] = travel(at_, Real(-1), 1 / cost_step(), last_dual_, begin, end);
  });
  const double primal = std::accumulate(primals.begin(), primals.end(), 0.0);
  const double dual = std::accumulate(duals.begin(), duals.end(), 0.0);
  if (first || !(primal > 0 && dual > 0)) return;
  const double wanted = sdp::kPenaltyBias * std::sqrt(dual / primal) * cost_step();
  const double rho = at_.rho * std::clamp(std::sqrt(wanted), 0.5, 2.0);
  if (rho >= sdp::kLeastPenalty * at_.unit && rho <= sdp::kMostPenalty * at_.unit)
    scale_penalty(rho / at_.rho);
}

template <class Real>
void Admm<Real>::set_surcharge(const Labels& labels, double amount) {
  const std::vector<double>& w = problem_.points.w;
  std::vector<double> total(problem_.k), root(cost_.n);
  for (int i = 0; i < cost_.n; ++i) total[labels[i]] += w[i];
  for (int i = 0; i < cost_.n; ++i) root[i] = std::sqrt(amount / at_.unit * w[i] / total[labels[i]]);
  parallel_ranges(cost_.n, kLanes, threads_, [&](int begin, int end) {
    for (int i = begin; i < end; ++i)
      for (int j = 0; j <= i; ++j) {
        const Real charge = static_cast<Real>(labels[i] == labels[j] ? root[i] * root[j] : 0);
        cost_.set(i, j, cost_(i, j) + (charge - surcharge_(i, j)));
        surcharge_.set(i, j, charge);
      }
  });
}

template <class Real>
void Admm<Real>::widen(const std::vector<double>& vectors) {
  primal_space_.extend(vectors);
  spare_ = std::min(spare_ + std::max(3, cost_.n / 150), std::max(sdp::kMostSpares, cost_.n / 28));
  dual_is_current_ = false;
}

template <class Real>
double Admm<Real>::estimate(int steps) {
  const int rank = problem_.k - 1;
  const bool first = !std::exchange(dual_is_current_, true);
  if (first) {
    const Real step = cost_step();
    for_entries(cost_, threads_, [&](int, std::size_t begin, std::size_t end) {
      for (std::size_t e = begin; e < end; ++e)
        negated_dual_.data[e] = (at_.reflected.data[e] - at_.state.data[e]) / 2 + surcharge_.data[e] * step;
    });
    dual_space_.emplace(primal_space_.basis(), Random(0), false);
  }
  const int width = primal_space_.basis().columns - 1;
  for (int i = 0; i < steps; ++i) {
    // Most rounds ask for one step only, and a rough one will do.
    dual_values_ =
        dual_space_->refine(negated_dual_, first && i == 0 ? padded(problem_.k + 3) : width, threads_);
    if (static_cast<int>(dual_values_.size()) < rank) return estimate_ = -kInfinity;
    dual_space_->keep(width, threads_);
    work_ += dual_space_->step_work();
  }
  double sum = dual_space_->fixed_value();
  for (int j = 0; j < rank; ++j) sum += dual_values_[j];
  return estimate_ = at_.rho * (pool_.constant() - sum);
}

template <class Real>
DualPoint Admm<Real>::dual_point() const {
  const int n = cost_.n;
  DualPoint dual{pool_.active(at_.rho), {}, at_.rho, {}, {}, estimate_};
  dual.ceiling.resize(static_cast<std::size_t>(n) * (n + 1) / 2);
  // Where Y is positive, G is the cost plus the cuts, which the bound rebuilds in double precision.
  float* ceiling = dual.ceiling.data();
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j) {
      const std::size_t e = cost_.index(i, j);
      const bool open = at_.state.data[e] + at_.reflected.data[e] > 0 && cost_.data[e] < Real(kForbidden / 2);
      *ceiling++ = static_cast<float>(open ? kInfinity : -negated_dual_.data[e]);
    }
  for (int j = 0; j < problem_.k - 1; ++j) {
    dual.values.push_back(-at_.rho * dual_values_[j]);
    for (int i = 0; i < n; ++i) dual.vectors.push_back(dual_space_->basis()[i][j + 1]);
  }
  return dual;
}

template <class Real>
Dense<float> Admm<Real>::solution_factor() const {
  Dense<float> unweighted(factor_.rows, factor_.columns);
  for (int i = 0; i < factor_.rows; ++i) {
    const double scale = 1 / std::sqrt(std::max(problem_.points.w[i], 1e-30));
    for (int j = 0; j < factor_.columns; ++j) unweighted[i][j] = static_cast<float>(factor_[i][j] * scale);
  }
  return unweighted;
}

template <class Real>
std::shared_ptr<Iterate<Real>> Admm<Real>::release() {
  at_.basis = primal_space_.basis();
  at_.cuts = pool_.active();
  return std::make_shared<Iterate<Real>>(std::move(at_));
}

template class Admm<float>;
template class Admm<double>;

}  // namespace mssc
