// One dimension, where clusters are intervals.
#include "bounds/bound.h"
#include "bounds/line/path.h"
#include "bounds/line/safe_bound.h"

namespace mssc {
namespace {

// It finds the best clustering too. Extreme outliers or weights can leave the bound short of its cost.
Outcome solve(NodeTask& task) {
  const Points& points = task.problem().points;
  const int k = task.problem().k;
  Intervals line(points, task.threads);
  auto split = best_split(line, k, task.gap, task.control);
  if (split.labels.empty()) return {.gave_up = true};
  const double bound = safe_bound(line, split.potential, k);
  task.incumbent.accept(evaluate(points, std::move(split.labels), k, task.threads));
  task.prove(bound, {"dp", {{"potentials", std::move(split.potential)}, {"order", std::move(line.order)}}});
  return {.gave_up = !task.closed()};
}

}  // namespace

const Bound kLineBound{
    .name = "dp",
    .stage = Stage::kBeforeHeuristic,
    .supports = 0,
    .worth = [](const Survey& survey, bool) { return Worth{survey.problem.points.d == 1 ? kInfinity : 0}; },
    .prepare = [](const Survey&) { return in_one_step(solve); }};

}  // namespace mssc
