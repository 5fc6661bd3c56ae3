#include "bounds/center/branching.h"

#include <numeric>

#include "base/parallel.h"
#include "bounds/center/ascent.h"
#include "bounds/center/mean_shift.h"
#include "bounds/center/region_choice.h"

namespace mssc {
namespace {

struct Result {
  double outlook, work;
};

class Trials {
 public:
  Trials(const Dual& dual, const CenterStart& start, const NodeTask& task)
      : whole_(dual.problem), start_(start), task_(task), groups_(whole_.points.n) {
    std::iota(groups_.begin(), groups_.end(), 0);
    if (!has_coarse_trials(dual)) return;
    for (int& group : groups_) group = dual.blocks.slot_of[group] / kLanes;
    coarse_ = Problem{dual.blocks.coarsen(), whole_.k, {}};
    scatter_ = Moments(whole_.points.x, whole_.points.w, groups_, dual.blocks.count).cost;
  }

  Result under(Pair pair, bool apart) const {
    Constraints decisions{{}, whole_.conflicts.pairs()};
    (apart ? decisions.cannot_link : decisions.must_link).push_back(pair);
    const Reduction child(whole_.points, whole_.k, decisions);
    Dual dual(child.problem, 1);
    start_.hand_to(dual, child.group_of, child.constant);
    return step(dual, child.constant);
  }

  Result under(const RegionSplit& split, bool more) const { return with(split.child(more, whole_.k)); }

  Result with(std::optional<Region> region) const {
    Dual dual(coarse_ ? *coarse_ : whole_, 1);
    start_.hand_to(dual, groups_, 0);
    for (std::size_t b = 0; b < scatter_.size(); ++b) {
      double& price = dual.price[dual.blocks.slot_of[b]];
      price = positive(price - scatter_[b]);
    }
    if (region) confine(std::move(*region), dual.regions, dual.pool);
    return step(dual, 0);
  }

 private:
  Result step(Dual& dual, double constant) const {
    measure_columns(Field(dual), dual.pool, 1);
    const double work =
        ascend(dual, std::sqrt(2 * start_.inexactness), kTrialPace, task_.upper(), 1, task_.control);
    return {constant + dual.bound(dual.mean_gain()), work};
  }

  const Problem& whole_;
  const CenterStart& start_;
  const NodeTask& task_;
  Labels groups_;  // for each point, its stand-in
  std::optional<Problem> coarse_;
  std::vector<double> scatter_;  // of each block around its stand-in
};

}  // namespace

bool has_coarse_trials(const Dual& dual) {
  return dual.has_coarse_copy() && dual.problem.within(kCannotLinks);
}

Candidate best_by_trial(const std::vector<Candidate>& candidates, const Dual& dual, const CenterStart& start,
                        const NodeTask& task, double& work) {
  const int count = static_cast<int>(candidates.size());
  if (count == 1) return candidates[0];
  const Trials trials(dual, start, task);
  // The last trial decides nothing, and shows what the step gains by itself.
  std::vector<Result> results(2 * count + 1);
  parallel_for(2 * count + 1, task.threads, [&](int i) {
    if (task.control.stopped()) return;
    const auto run = [&](const auto& candidate) { return trials.under(candidate, i % 2); };
    results[i] = i < 2 * count ? std::visit(run, candidates[i / 2]) : trials.with({});
  });
  for (const Result& result : results) work += kStepWork * result.work;
  const auto gain = [&](int i) {
    return std::max(results[i].outlook - results.back().outlook, 1e-3 * task.allowance());
  };
  int best = 0;
  for (int j = 1; j < count; ++j)
    if (gain(2 * j) * gain(2 * j + 1) > gain(2 * best) * gain(2 * best + 1)) best = j;
  return candidates[best];
}

}  // namespace mssc
