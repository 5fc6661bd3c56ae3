#include "bounds/center/branching.h"

#include "base/parallel.h"
#include "bounds/center/ascent.h"
#include "bounds/center/mean_shift.h"

namespace mssc {
namespace {

double outlook_under(Constraints decision, const Problem& problem, const CenterStart& start,
                     const NodeTask& task) {
  const std::vector<Pair>& inherited = problem.conflicts.pairs();
  decision.cannot_link.insert(decision.cannot_link.end(), inherited.begin(), inherited.end());
  const Reduction child(problem.points, problem.k, decision);
  Dual dual(child.problem, 1);
  start.hand_to(dual, child.group_of, child.constant);
  measure_columns(Field(dual), dual.pool, 1);
  ascend(dual, std::sqrt(2 * start.inexactness), kTrialPace, task.upper(), 1, task.control);
  return child.constant + dual.bound(dual.mean_gain());
}

}  // namespace

Pair best_by_trial(const std::vector<Pair>& pairs, const Problem& problem, const CenterStart& start,
                   const NodeTask& task) {
  const int count = static_cast<int>(pairs.size());
  if (count == 1) return pairs[0];
  // The last trial decides nothing, and shows what the step gains by itself.
  std::vector<double> outlooks(2 * count + 1);
  parallel_for(2 * count + 1, task.threads, [&](int i) {
    Constraints decision;
    if (i < 2 * count) (i % 2 ? decision.cannot_link : decision.must_link).push_back(pairs[i / 2]);
    outlooks[i] = outlook_under(std::move(decision), problem, start, task);
  });
  const auto gain = [&](int i) { return std::max(outlooks[i] - outlooks.back(), 1e-3 * task.allowance()); };
  int best = 0;
  for (int j = 1; j < count; ++j)
    if (gain(2 * j) * gain(2 * j + 1) > gain(2 * best) * gain(2 * best + 1)) best = j;
  return pairs[best];
}

}  // namespace mssc
