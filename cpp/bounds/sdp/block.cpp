#include "bounds/sdp/block.h"

#include "bounds/sdp/light_rows.h"
#include "linalg/simplex.h"
#include "linalg/strip.h"

namespace mssc {
namespace {

// One fused pass over some tiles: forms Z, moves the state towards it, and projects onto Y >= 0.
template <class Strip, class Real>
MSSC_KERNEL void update_tiles(const Dense<Real>& factor, const Dense<Real>& flipped,
                              const Symmetric<Real>& cost, Real step, Iterate<Real>& at, int band, int tile) {
  const std::size_t rank = factor.columns, stride = factor.stride;
  const Real relaxation = Real(sdp::kRelaxation);
  for (int row = 0; row < kLanes; row += Strip::kRows) {
    const std::size_t first = cost.tile_index(band, tile) + row * kLanes;
    Real *state = &at.state.data[first], *reflected = &at.reflected.data[first];
    const Real* price = &cost.data[first];
    for (int t = 0; t < Strip::kWidth / kLanes; ++t)
      for (const Real* values : {price, &std::as_const(*state), &std::as_const(*reflected)})
        prefetch(values + t * cost.kTile, Strip::kRows * kLanes);
    Strip strip;
    strip.add({factor[band * kLanes + row], stride, 1},
              {flipped[tile * factor.columns], kLanes, rank * kLanes}, factor.columns);
    strip.for_each([&](int r, int t, const Real* z) {
      MSSC_LANES(i) {
        const int e = t * cost.kTile + r * kLanes + i;
        const Real y = (state[e] + reflected[e]) / 2, next = state[e] + relaxation * (z[i] - y);
        state[e] = next;
        reflected[e] = 2 * positive(next - step * price[e]) - next;
      }
    });
  }
}

// Adds the terms to some tiles of the cost, and projects onto Y >= 0 again.
template <class Strip, class Real>
MSSC_KERNEL void reprice_tiles(const CostTerms<Real>& terms, const Symmetric<Real>& cost, Real step,
                               Symmetric<Real>& priced, Iterate<Real>& at, int band, int tile) {
  const std::size_t left = terms.left.stride, right = terms.right.stride;
  for (int row = 0; row < kLanes; row += Strip::kRows) {
    Strip strip;
    strip.add({terms.left[band * kLanes + row], left, 1}, {terms.right[0] + tile * kLanes, right, kLanes},
              terms.left.columns);
    const std::size_t first = cost.tile_index(band, tile) + row * kLanes;
    const Real *state = &at.state.data[first], *plain = &cost.data[first];
    Real *reflected = &at.reflected.data[first], *price = &priced.data[first];
    strip.for_each([&](int r, int t, const Real* added) {
      MSSC_LANES(i) {
        const int e = t * cost.kTile + r * kLanes + i;
        price[e] = plain[e] + added[i];
        reflected[e] = 2 * positive(state[e] - step * price[e]) - state[e];
      }
    });
  }
}

}  // namespace

template <class Real>
AdmmBlock<Real>::AdmmBlock(NodeTask& task, const BlockLayout& layout, int number, Iterate<Real> start,
                           Symmetric<Real> cost)
    : problem_(task.problem()),
      wanted_(layout.rank(number)),
      threads_(layout.size() > 1 ? 1 : task.threads),
      crowded_(!problem_.limits.empty()),
      rough_(task.gap >= sdp::kRoughGap),
      surcharge_counts_(task.charge != nullptr),
      at_(std::move(start)),
      cost_(std::move(cost)),
      charged_(padded(cost_.n)),
      charge_(padded(cost_.n)),
      diagonal_(cost_.n, crowded_),
      light_rows_(layout.whole ? light_rows(problem_, task.incumbent_labels()) : std::vector<int>()),
      primal_space_(std::move(at_.basis), Random(task.random.next()), true, crowded_),
      pool_(problem_, task.incumbent_labels()),
      spare_((crowded_ ? sdp::kCrowdedSpares : sdp::kFirstSpares) + cost_.n / sdp::kPointsPerSpare),
      recent_rank_(crowded_ * positive(primal_space_.basis().columns - 1 - spare_) /
                   (1 + 1.0 / sdp::kRankPerSpare)),
      negated_dual_(cost_.n, threads_) {
  if (task.charge) set_surcharge(task.charge->labels, task.charge->amount);
  pool_.renew(at_.cuts, cost_, diagonal_, threads_);
}

template <class Real>
bool AdmmBlock<Real>::project_spectral() {
  const int k = wanted_ + 1, n = cost_.n;
  diagonal_.before_projection(at_.reflected);
  const int active = rounded(k + 3 + static_cast<int>(active_share_ * positive(rank() - k)));
  const bool full = steps_++ % sdp::kFullEvery == 0 || crowded_ || active_share_ > sdp::kActiveShare;
  const std::vector<double>& values =
      primal_space_.refine(at_.reflected, active, threads_, full ? 0 : level_);
  std::vector<double> x = values;
  if (static_cast<int>(x.size()) < k - 1) return false;
  project_on_simplex(x, k - 1, 1);
  const int used =
      static_cast<int>(std::count_if(x.begin(), x.end(), [](double value) { return value > 0; }));
  level_ = used > 0 ? values[used - 1] : 0;
  recent_rank_ = std::max<double>(used, crowded_ * sdp::kRankMemory * recent_rank_);
  const int held = static_cast<int>(recent_rank_);
  primal_space_.keep(rounded(1 + held + spare_ + held / sdp::kRankPerSpare) - 1, threads_);
  std::vector<Real> scale{1};
  for (int j = 0; j < used; ++j) scale.push_back(static_cast<Real>(std::sqrt(x[j])));
  scale.resize(padded(used + 1));
  factor_.reshape(n, used + 1);
  flipped_.reshape(blocks_for(n) * (used + 1), kLanes);
  parallel_for_fixed(blocks_for(n), threads_for(4.0 * n * used, threads_), [&](int band) {
    for (int i = band * kLanes; i < (band + 1) * kLanes; ++i) {
      const Real* vector = primal_space_.basis()[i];
      Real *row = factor_[i], *column = flipped_[band * (used + 1)] + i % kLanes;
      for (int first = 0; first <= used; first += kLanes)
        MSSC_LANES(j) row[first + j] = vector[first + j] * scale[first + j];
      for (int j = 0; j <= used; ++j) column[j * kLanes] = row[j];
    }
  });
  diagonal_.after_projection(at_.reflected, factor_, primal_space_.basis());
  return true;
}

template <class Real>
bool AdmmBlock<Real>::step() {
  dual_is_current_ = false;
  const Real step = cost_step();
  settle_prices(light_rows_, primal_space_.fixed(), seen_cost(), step, diagonal_, at_);
  if (!project_spectral()) return false;
  for (int i = 0; terms_ && i < std::ssize(terms_->boxes); ++i)
    pool_.confine(i, step * terms_->boxed[i] / diagonal_[i], terms_->boxes[i]);
  for_bands(cost_, threads_, [&](int band) {
    for_strips<Real>(0, band + 1, [&]<class Strip>(int tile, std::type_identity<Strip>) {
      update_tiles<Strip>(factor_, flipped_, seen_cost(), step, at_, band, tile);
    });
    pool_.load(at_.state, step, band);
  });
  // Terms that span the matrix leave the last sweep to `reprice`.
  pool_.project(at_.reflected, sdp::kSweeps - (priced_.n > 0), threads_);
  work_ += 20.0 * cost_.n * light_rows_.size();
  work_ += primal_space_.step_work() + pool_.step_work() +
           cost_.data.size() * sizeof(Real) * (0.25 + 0.01 * rank());
  return true;
}

template <class Real>
void AdmmBlock<Real>::reprice(const CostTerms<Real>& terms) {
  const bool first = !std::exchange(terms_, &terms);
  if (first || terms.left.columns > 0) return project_again();
  for (int i = 0; i < cost_.n; ++i) {
    const Real before = cost_(i, i);
    set_diagonal_cost(i);
    pool_.set_diagonal_cost(i, cost_(i, i));
    const Real primal = positive(pool_.diagonal(i) - cost_step() * (cost_(i, i) - before));
    at_.reflected.set(i, i, 2 * primal - at_.state(i, i));
  }
}

template <class Real>
void AdmmBlock<Real>::project_again() {
  const CostTerms<Real>& terms = *terms_;
  const Real step = cost_step();
  const bool spans = terms.left.columns > 0;
  if (spans && priced_.n == 0) priced_ = cost_;
  for (int i = 0; i < std::ssize(terms.boxes); ++i) pool_.confine(i, 0, {0, kInfinity});
  for_bands(cost_, threads_, [&](int band) {
    for_strips<Real>(0, spans ? band + 1 : 0, [&]<class Strip>(int tile, std::type_identity<Strip>) {
      reprice_tiles<Strip>(terms, cost_, step, priced_, at_, band, tile);
    });
    for (int i = band * kLanes; i < std::min(cost_.n, (band + 1) * kLanes); ++i) {
      set_diagonal_cost(i);
      at_.reflected.set(i, i, 2 * positive(at_.state(i, i) - step * cost_(i, i)) - at_.state(i, i));
    }
    pool_.load_cost(seen_cost(), band);
    pool_.load(at_.state, step, band);
  });
  pool_.project(at_.reflected, 1, threads_);
  work_ += pool_.step_work() / 2 + spans * 0.4 * cost_.data.size() * sizeof(Real);
}

template <class Real>
void AdmmBlock<Real>::set_diagonal_cost(int i) {
  const double added = terms_ ? terms_->diagonal[i] : 0;
  cost_.set(i, i, static_cast<Real>((charge_[i] * charge_[i] + added) / diagonal_[i]));
  if (priced_.n > 0) priced_.set(i, i, cost_(i, i));
}

template <class Real>
void AdmmBlock<Real>::set_stiffness(int i, double stiffness) {
  const Real state = at_.state(i, i), primal = (state + at_.reflected(i, i)) / 2;
  const Real dual = (state - primal) * static_cast<Real>(diagonal_[i] / stiffness);
  at_.state.set(i, i, primal + dual);
  at_.reflected.set(i, i, primal - dual);
  diagonal_.set_stiffness(i, stiffness);
  set_diagonal_cost(i);
}

template <class Real>
void AdmmBlock<Real>::renew_cuts(const Cuts& fresh) {
  for (int i = 0; i < cost_.n; ++i) set_stiffness(i, diagonal_.stable_stiffness(i));
  pool_.renew(fresh, cost_, diagonal_, threads_);
  if (terms_) {
    project_again();
  } else {
    for_bands(cost_, threads_, [&](int band) { pool_.load(at_.state, cost_step(), band); });
    pool_.project(at_.reflected, sdp::kSweeps, threads_);
  }
  dual_is_current_ = false;
  work_ += 7 * pool_.step_work();
}

template <class Real>
void AdmmBlock<Real>::scale_penalty(double factor) {
  const Real shrink = static_cast<Real>(0.5 / factor);
  for_tile_rows(cost_, threads_, [&](int, int, std::size_t index) {
    Real *state = &at_.state.data[index], *reflected = &at_.reflected.data[index];
    MSSC_LANES(j) {
      const Real primal = (state[j] + reflected[j]) / 2, dual = (state[j] - reflected[j]) * shrink;
      state[j] = primal + dual;
      reflected[j] = primal - dual;
    }
  });
  diagonal_.scale_penalty(factor);
  at_.rho *= factor;
  pool_.scale(static_cast<Real>(1 / factor));
  dual_is_current_ = false;
}

template <class Real>
void AdmmBlock<Real>::add_travel(double& primal, double& dual) {
  const bool first = last_primal_.empty();
  // One row of each tile is a large enough sample, and on many points one of every few tiles.
  const std::size_t hop = cost_.kTile * (cost_.slabs() | 1), rows = (cost_.data.size() + hop - 1) / hop;
  last_primal_.resize(rows * kLanes);
  last_dual_.resize(rows * kLanes);
  const Real to_unit = 1 / cost_step();
  for (std::size_t s = 0; s < last_primal_.size(); ++s) {
    const std::size_t e = s / kLanes * hop + s % cost_.kTile;
    const Real y = (at_.state.data[e] + at_.reflected.data[e]) / 2, g = (at_.state.data[e] - y) * to_unit;
    primal += !first * std::pow(y - std::exchange(last_primal_[s], y), 2);
    dual += !first * std::pow(g - std::exchange(last_dual_[s], g), 2);
  }
}

template <class Real>
void AdmmBlock<Real>::set_surcharge(const Labels& labels, double amount) {
  const std::vector<double>& w = problem_.points.w;
  std::vector<double> total(problem_.k + 1);
  for (int i = 0; i < cost_.n; ++i) total[labels[i]] += w[i];
  add_surcharge(-1);
  for (int i = 0; i < cost_.n; ++i) {
    charged_[i] = labels[i];
    const double own = labels[i] < problem_.k ? amount : 0;
    charge_[i] = static_cast<Real>(std::sqrt(own / at_.unit * w[i] / total[labels[i]]));
  }
  add_surcharge(1);
}

template <class Real>
void AdmmBlock<Real>::add_surcharge(Real sign) {
  for_tile_rows(cost_, threads_, [&](int i, int first, std::size_t index) {
    Real* cost = &cost_.data[index];
    MSSC_LANES(j) cost[j] += sign * surcharge(i, first + j);
  });
}

template <class Real>
void AdmmBlock<Real>::widen(const std::vector<double>& vectors) {
  primal_space_.extend(vectors);
  level_ = 0;
  spare_ = std::min(spare_ + std::max(3, cost_.n / 150), std::max(sdp::kMostSpares, cost_.n / 28));
  dual_is_current_ = false;
}

template <class Real>
void AdmmBlock<Real>::copy_dual() {
  const Real step = surcharge_counts_ ? 0 : cost_step();
  for_tile_rows(cost_, threads_, [&](int i, int first, std::size_t index) {
    const Real *state = &at_.state.data[index], *reflected = &at_.reflected.data[index];
    Real* dual = &negated_dual_.data[index];
    MSSC_LANES(j) dual[j] = (reflected[j] - state[j]) / 2 + step * surcharge(i, first + j);
  });
  for (int i = 0; i < cost_.n; ++i)
    negated_dual_.set(i, i,
                      static_cast<Real>(diagonal_[i]) * (at_.reflected(i, i) - at_.state(i, i)) / 2 +
                          step * surcharge(i, i));
}

template <class Real>
void AdmmBlock<Real>::estimate(int steps) {
  const bool first = !std::exchange(dual_is_current_, true);
  if (first) {
    copy_dual();
    dual_space_.emplace(primal_space_.basis(), Random(0), rough_, crowded_);
  }
  const int width = primal_space_.basis().columns - 1;
  for (int i = 0; i < steps; ++i) {
    // Most rounds ask for one step only, and a rough one will do.
    dual_values_ =
        dual_space_->refine(negated_dual_, first && i == 0 ? rounded(wanted_ + 4) : width, threads_);
    if (static_cast<int>(dual_values_.size()) < wanted_) return void(estimate_ = -kInfinity);
    dual_space_->keep(width, threads_);
    work_ += dual_space_->step_work();
  }
  double sum = dual_space_->fixed_value();
  for (int j = 0; j < wanted_; ++j) sum += dual_values_[j];
  estimate_ = at_.rho * (pool_.constant() - sum);
}

template <class Real>
DualBlock AdmmBlock<Real>::dual_block() const {
  const int n = cost_.n;
  DualBlock dual{pool_.active(at_.rho), {}, {}, {}, estimate_};
  dual.ceiling.resize(static_cast<std::size_t>(n) * (n + 1) / 2);
  // Where Y is positive, G is the cost plus the cuts, which the bound rebuilds in double precision.
  for_tile_rows(cost_, threads_, [&](int i, int first, std::size_t index) {
    if (i >= n) return;
    float entries[kLanes];
    MSSC_LANES(j) {
      const std::size_t e = index + j;
      const Real primal = at_.state.data[e] + at_.reflected.data[e], cost = cost_.data[e];
      const bool open = primal > 0 && cost < Real(kForbidden / 2);
      const float entry = static_cast<float>(-negated_dual_.data[e]);
      entries[j] = open ? static_cast<float>(kInfinity) : entry;
    }
    std::copy_n(entries, std::min(kLanes, i + 1 - first), &dual.ceiling[i * (i + 1ULL) / 2 + first]);
  });
  for (int j = 0; j < wanted_; ++j) {
    dual.values.push_back(-at_.rho * dual_values_[j]);
    for (int i = 0; i < n; ++i) dual.vectors.push_back(dual_space_->basis()[i][j + 1]);
  }
  return dual;
}

template <class Real>
Dense<float> AdmmBlock<Real>::solution_factor() const {
  Dense<float> unweighted(factor_.rows, factor_.columns);
  for (int i = 0; i < factor_.rows; ++i) {
    const double scale = 1 / std::sqrt(std::max(problem_.points.w[i], 1e-30));
    for (int j = 0; j < factor_.columns; ++j) unweighted[i][j] = static_cast<float>(factor_[i][j] * scale);
  }
  return unweighted;
}

template <class Real>
Iterate<Real> AdmmBlock<Real>::release() {
  for (int i = 0; i < cost_.n; ++i) set_stiffness(i, 1);
  at_.basis = primal_space_.basis();
  at_.cuts = pool_.active();
  return std::move(at_);
}

template class AdmmBlock<float>;
template class AdmmBlock<double>;

}  // namespace mssc
