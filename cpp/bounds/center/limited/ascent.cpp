#include "bounds/center/limited/ascent.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "bounds/center/limited/selection.h"
#include "bounds/center/smoothed_outliers.h"
#include "bounds/center/smoothed_rents.h"
#include "linalg/lbfgs.h"
#include "linalg/simplex.h"

namespace mssc {
namespace {

constexpr int kGrain = 1 << 12;  // slots
constexpr int kTeams = 8;        // which divide the columns

// The negated bound as in the plain ascent, with the shares of each kind adding up to its number of clusters.
// Every evaluation solves for the columns' multipliers. As variables they would be badly scaled, since their
// curvature is in proportion to the shares.
class SmoothedBound {
 public:
  SmoothedBound(Dual& dual, double smoothing, const Pace& pace, double boldness, double upper, int threads)
      : dual_(dual),
        pool_(dual.pool),
        slots_(dual.blocks.slots()),
        upper_(upper),
        softness_(kHingeWidth * smoothing),
        stiffness_(pace.stiffness * smoothing * upper / dual.problem.k),
        proximal_(pace.proximal / boldness),
        trust_(kLimitedTrust * boldness * std::min(1.0, 5 * smoothing)),
        unit_(slots_),
        prices_(highest_prices()),
        market_(dual, prices_),
        reachable_(pool_.size()),
        offsets_(pool_.size()),
        gains_(pool_.size()),
        shares_(pool_.size()),
        members_(dual.loads->kinds.size()),
        shifts_(members_.size()),
        rents_(dual, kLimitedRentPace, stiffness_, softness_, upper),
        knapsacks_(kTeams, Knapsack(dual, prices_, market_.steepness)) {
    for (int s = 0; s < dual.blocks.n; ++s)
      unit_[s] = dual.is_out(s) ? 0 : std::sqrt(dual.scale[s]) * std::sqrt(upper);
    if (!dual.problem.outliers.empty()) outliers_.emplace(dual, unit_, softness_);
    threads_ = threads_for(2.0 * pool_.size() * slots_, threads);
    select_all(market_, [&](Selection& selection, std::size_t j) {
      if (!(pool_[j].grain > 0)) pool_[j].grain = market_.mean_scale;
      selection.gather(pool_[j], 0, (trust_ + softness_) * pool_[j].grain, 0, reachable_[j]);
    });
    double entries = 0;
    for (const Reachable& reachable : reachable_) entries += reachable.costs.size() + kTallyWork;
    threads_ = threads_for(4 * entries, threads);

    // Smoothing lifts some gains more than others. Taking that off makes the exact ones come out level.
    std::ranges::copy(dual.price, prices_.begin());
    solve_columns();
    const double mean = dual.mean_gain();
    for (std::size_t j = 0; j < pool_.size(); ++j) {
      offsets_[j] = pool_[j].gain - mean - gains_[j];
      members_[pool_[j].kind].push_back(j);
    }
  }

  double operator()(const Aligned<double>& x, Aligned<double>& gradient) {
    double value = set_prices(x.data(), gradient.data());
    if (outliers_) {
      value += outliers_->evaluate(x.data());
      outliers_->add_gradient(1 / upper_, gradient.data());
    }
    solve_columns();
    value += rents_.charge(x.data() + slots_, gains_, gradient.data() + slots_);
    for (std::size_t kind = 0; kind < members_.size(); ++kind) value += share_out(kind);
    rents_.add_gradient(shares_, gradient.data() + slots_);
    parallel_ranges(slots_, std::min(kGrain, padded(slots_ / threads_ + 1)), threads_,
                    [&](int begin, int end) { add_cover(gradient.data(), begin, end); });
    work_ += 20.0 * slots_;
    for (std::size_t j = 0; j < pool_.size(); ++j)
      work_ += 30 + (shares_[j] > 0) * reachable_[j].costs.size();
    return value / upper_;
  }

  // Writes the last point back, with exact gains.
  void commit() {
    for (int s = 0; s < dual_.blocks.n; ++s) {
      const double price = lesser(prices_[s], dual_.price[s] + trust_ * dual_.scale[s]);
      dual_.price[s] = outliers_ ? lesser(price, outliers_->cap(s)) : price;
    }
    if (outliers_) outliers_->commit();
    rents_.commit();
    const Market market(dual_, dual_.price);
    select_all(market, [&](Selection& selection, std::size_t j) {
      Column& column = pool_[j];
      selection.measure(column, softness_ / kSharpening);
      column.share = shares_[j];
    });
  }

  int variables() const { return slots_ + rents_.variables(); }
  double first_step() const { return softness_; }

  double work() const {
    double sum = work_ + (outliers_ ? outliers_->work() : 0);
    for (const Knapsack& knapsack : knapsacks_) sum += knapsack.work;
    return sum;
  }

 private:
  // With half a hinge on top.
  Aligned<double> highest_prices() const {
    Aligned<double> highest = dual_.price;
    for (int s = 0; s < dual_.blocks.n; ++s) highest[s] += (trust_ + softness_ / 2) * dual_.scale[s];
    return highest;
  }

  template <class Body>
  void select_all(const Market& market, const Body& body) {
    double work[kTeams];
    parallel_for(kTeams, threads_, [&](int team) {
      Selection selection(market);
      for (std::size_t j = team; j < pool_.size(); j += kTeams) body(selection, j);
      work[team] = selection.work();
    });
    work_ += std::accumulate(work, work + kTeams, 0.0);
  }

  void solve_columns() {
    parallel_for_fixed(kTeams, threads_, [&](int team) {
      Knapsack& knapsack = knapsacks_[team];
      for (std::size_t j = team; j < pool_.size(); j += kTeams) {
        const double width = softness_ * pool_[j].grain;
        const Tally tally =
            knapsack.minimize(reachable_[j], pool_[j], {softness_, kKnapsackTolerance * width}, width);
        gains_[j] = tally.smooth - knapsack.saving();
        pool_[j].multipliers = knapsack.refined();
      }
    });
  }

  // Returns the terms of the value that involve no column, and writes their gradient. A price that leaves
  // the trusted range is penalised, since the columns reach no further.
  MSSC_KERNEL double set_prices(const double* x, double* __restrict gradient) {
    const double *start = dual_.price.data(), *scale = dual_.scale.data(), *unit = unit_.data();
    const double* steepness = market_.steepness.data();
    const double sharpness = 1 / softness_, trust = trust_, pull = proximal_ * upper_, norm = 1 / upper_;
    double* __restrict prices = prices_.data();
    double sum[kLanes] = {};
    for (int first = 0; first < slots_; first += kLanes) {
      MSSC_LANES(i) {
        const int s = first + i;
        const double change = x[s] * unit[s], room = trust * scale[s];
        const double over = change - median(-room, change, room), force = over * steepness[s] * sharpness;
        prices[s] = start[s] + change;
        sum[i] += force * over / 2 - change + pull / 2 * x[s] * x[s];
        gradient[s] = ((force - 1) * unit[s] + pull * x[s]) * norm;
      }
    }
    return lane_sum(sum);
  }

  // Sets the shares of one kind, and returns its part of the value.
  double share_out(std::size_t kind) {
    const std::vector<std::size_t>& members = members_[kind];
    const double clusters = static_cast<double>(dual_.loads->kinds[kind].clusters.size());
    wanted_.clear();
    for (std::size_t j : members) wanted_.push_back(pool_[j].share + (gains_[j] + offsets_[j]) / stiffness_);
    const double top = *std::ranges::max_element(wanted_);  // from which the projection rounds least
    for (double& share : wanted_) share = greater(share - top, -2 * clusters);
    shifts_[kind] = project_on_simplex(wanted_, clusters, clusters, shifts_[kind]);
    double value = 0;
    for (std::size_t at = 0; at < members.size(); ++at) {
      const std::size_t j = members[at];
      const double moved = (shares_[j] = wanted_[at]) - pool_[j].share;
      value += shares_[j] * (gains_[j] + offsets_[j]) - stiffness_ * moved * moved / 2;
    }
    return value;
  }

  // No entry of the gradient depends on how the slots are cut up.
  MSSC_KERNEL void add_cover(double* __restrict gradient, int begin, int end) const {
    alignas(64) double covered[kGrain];
    std::fill_n(covered, end - begin, 0.0);
    for (std::size_t j = 0; j < pool_.size(); ++j) {
      const double share = shares_[j];
      if (share == 0) continue;
      const std::vector<int>& blocks = reachable_[j].blocks;
      int at =
          static_cast<int>(begin ? std::ranges::lower_bound(blocks, begin / kLanes) - blocks.begin() : 0);
      for (; at < std::ssize(blocks) && blocks[at] < end / kLanes; ++at) {
        double taken[kLanes], *out = covered + (blocks[at] * kLanes - begin);
        knapsacks_[0].shares(reachable_[j], at, pool_[j].multipliers.data(), softness_, taken);
        MSSC_LANES(i) out[i] += share * taken[i];
      }
    }
    const double norm = 1 / upper_;
    for (int s = begin; s < end; ++s) gradient[s] += covered[s - begin] * unit_[s] * norm;
  }

  Dual& dual_;
  std::vector<Column>& pool_;
  int slots_, threads_ = 1;
  double upper_, softness_, stiffness_, proximal_;
  double trust_;  // how far a price may move, in its scale
  double work_ = 0;
  Aligned<double> unit_, prices_;  // by slot
  Market market_;
  std::vector<Reachable> reachable_;
  std::vector<double> offsets_, gains_, shares_, wanted_;
  std::vector<std::vector<std::size_t>> members_;  // the columns of each kind
  std::vector<double> shifts_;
  SmoothedRents rents_;
  std::vector<Knapsack> knapsacks_;
  std::optional<SmoothedOutliers> outliers_;
};

}  // namespace

double ascend_under_limits(Dual& dual, double smoothing, const Pace& pace, double boldness, double upper,
                           int threads, const Control& control) {
  SmoothedBound bound(dual, smoothing, pace, boldness, upper, threads);
  Aligned<double> x(bound.variables());
  minimize(std::ref(bound), x, pace.steps, bound.first_step(), threads, control);
  bound.commit();
  align_kinds(dual, upper / dual.problem.k);
  return bound.work();
}

void align_kinds(Dual& dual, double mean) {
  std::vector<Kind>& kinds = dual.loads->kinds;
  std::vector<double> excess(kinds.size());
  for (const Column& column : dual.pool)
    excess[column.kind] += column.share * (column.gain - mean) / kinds[column.kind].clusters.size();
  for (Column& column : dual.pool) column.gain -= excess[column.kind];
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) kinds[kind].base += excess[kind];
}

}  // namespace mssc
