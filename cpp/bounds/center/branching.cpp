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

Result take_steps(Dual& dual, int steps, double inexactness, const NodeTask& task, int threads) {
  measure_columns(Field(dual), dual.pool, threads);
  double work = 0;
  for (int step = 0; step < steps; ++step)
    work += ascend(dual, std::sqrt(2 * inexactness), kTrialPace, task.upper(), threads, task.control);
  return {dual.bound(dual.mean_gain()), work};
}

class Trials {
 public:
  Trials(const Dual& dual, const CenterStart& start, const NodeTask& task, double& work)
      : problem_(&dual.problem), start_(&start), task_(task) {
    if (has_coarse_trials(dual)) work += kStepWork * move_to_coarse_copy(dual);
    same_.resize(problem_->points.n);
    std::iota(same_.begin(), same_.end(), 0);
  }

  Result under(Pair pair, bool apart) const {
    Constraints decisions{{}, problem_->conflicts.pairs()};
    (apart ? decisions.cannot_link : decisions.must_link).push_back(pair);
    const Reduction child(problem_->points, problem_->k, decisions);
    Dual dual(child.problem, 1);
    start_->hand_to(dual, child.group_of, child.constant);
    const auto [outlook, work] = take_steps(dual, 1, start_->inexactness, task_, 1);
    return {child.constant + outlook, work};
  }

  Result under(const RegionSplit& split, bool more) const { return with(split.child(more, problem_->k)); }

  Result with(std::optional<Region> region) const {
    Dual dual(*problem_, 1);
    start_->hand_to(dual, same_, 0);
    if (region) confine(std::move(*region), dual.regions, dual.pool);
    return take_steps(dual, 1, start_->inexactness, task_, 1);
  }

 private:
  // The copy's prices must settle first, or that would drown what a branch changes. Returns the work.
  double move_to_coarse_copy(const Dual& whole) {
    const Points& points = whole.problem.points;
    Labels groups = whole.blocks.slot_of;
    for (int& group : groups) group /= kLanes;
    problem_ = &coarse_.emplace(Problem{whole.blocks.coarsen(), whole.problem.k, {}});
    Dual dual(*problem_, task_.threads);
    start_->hand_to(dual, groups, 0);
    for (const Triple& triple : std::exchange(dual.triples, {})) dual.waive(triple);
    const std::vector<double> scatter = Moments(points.x, points.w, groups, whole.blocks.count).cost;
    for (std::size_t b = 0; b < scatter.size(); ++b) {
      double& price = dual.price[dual.blocks.slot_of[b]];
      price = positive(price - scatter[b]);
    }
    const double inexactness = kCoarseTrialInexactness * start_->inexactness;
    const double work = take_steps(dual, kSettlingSteps, inexactness, task_, task_.threads).work;
    start_ = &coarse_start_.emplace(dual, 0, inexactness);
    return work;
  }

  const Problem* problem_;
  const CenterStart* start_;
  const NodeTask& task_;
  std::optional<Problem> coarse_;
  std::optional<CenterStart> coarse_start_;
  Labels same_;  // each point as a group of its own
};

}  // namespace

bool has_coarse_trials(const Dual& dual) {
  return dual.has_coarse_copy() && dual.problem.within(kCannotLinks);
}

Candidate best_by_trial(const std::vector<Candidate>& candidates, const Dual& dual, const CenterStart& start,
                        const NodeTask& task, double& work) {
  const int count = static_cast<int>(candidates.size());
  if (count == 1) return candidates[0];
  const Trials trials(dual, start, task, work);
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
