#include "heuristic/limited/search.h"

#include <algorithm>

#include "heuristic/limited/placing.h"
#include "heuristic/limited/quotas.h"
#include "heuristic/limited/tuning.h"

namespace mssc::limited {
namespace {

Clustering result(const Problem& problem, Descent& descent, Effort& effort) {
  const Partition& partition = descent.partition();
  effort.work += descent.take_work();
  if (partition.bins->divisible) return {partition.labels, partition.means, descent.cost()};
  effort.work += mssc::work::kEvaluation * problem.points.n * mssc::work::visit(problem.points.d);
  return problem.allows(partition.labels) ? problem.evaluate(partition.labels, effort.threads) : Clustering();
}

Clustering descend(const Heuristic& heuristic, Descent& descent, Effort& effort, Goal goal) {
  descent.assign(heuristic.control(), true);
  const bool hopeful = goal.rival > 0 && descent.relax(heuristic.control(), goal);
  if (descent.repair(heuristic.control(), true) && hopeful) descent.polish(heuristic.control());
  return result(heuristic.problem(), descent, effort);
}

// Feasible labels, improved by chains and kicks alone.
Clustering polished(const Heuristic& heuristic, const Clustering& feasible, Prices prices, int kicks,
                    Random random, Effort& effort) {
  Descent descent(*heuristic.bins(), feasible.centers, std::move(prices), effort.threads);
  descent.set_labels(feasible.labels);
  descent.polish(heuristic.control());
  if (kicks > 0) descent.kick(kicks, random, heuristic.control());
  const Clustering found = result(heuristic.problem(), descent, effort);
  return found.cost < feasible.cost ? found : feasible;
}

}  // namespace

Descent prepare(const Heuristic& heuristic, Centers centers, Prices prices, Effort& effort) {
  if (prices.empty() && heuristic.coarse()) {
    Descent below = prepare(*heuristic.coarse(), centers, {}, effort);
    below.assign(heuristic.control(), true);
    effort.work += below.take_work();
    prices = below.prices();
  }
  return {*heuristic.bins(), std::move(centers), std::move(prices), effort.threads};
}

std::optional<Descent> try_centers(const Heuristic& heuristic, Centers centers, Prices prices, Goal goal,
                                   Effort& effort) {
  const Control& control = heuristic.control();
  if (control.stopped()) return {};
  Descent descent = prepare(heuristic, std::move(centers), std::move(prices), effort);
  // The chains can gain a little on what Lloyd's steps leave: most where the clusters are small.
  goal.rival *= 1 + tuning::kChainGain * heuristic.problem().k / heuristic.problem().points.n;
  const bool feasible = descent.assign(control) && descent.relax(control, goal) && descent.repair(control);
  if (feasible) descent.polish(control);
  effort.work += descent.take_work();
  if (!feasible) return {};
  return descent;
}

Clustering finish(const Heuristic& heuristic, Descent& descent, Effort& effort) {
  const Control& control = heuristic.control();
  // Further steps may lose more in the rounding than they gain.
  Descent further = descent;
  further.relax(control, {});
  const bool feasible = further.repair(control);
  if (feasible) further.polish(control);
  effort.work += further.take_work();
  if (feasible && further.cost() < descent.cost()) descent = std::move(further);
  Random random(0);
  descent.kick(tuning::kRecordKicks * heuristic.problem().k, random, control);
  return result(heuristic.problem(), descent, effort);
}

Clustering from_centers(const Heuristic& heuristic, Centers centers, Effort& effort, Goal goal) {
  Descent descent = prepare(heuristic, std::move(centers), {}, effort);
  return descend(heuristic, descent, effort, goal);
}

Clustering from_labels(const Heuristic& heuristic, Labels labels, Effort& effort, Goal goal) {
  const Problem& problem = heuristic.problem();
  const Bins& bins = *heuristic.bins();
  if (!problem.limits.arrange(labels, problem.k)) {
    const std::vector<int> numbers = match_ranges(problem, labels);
    for (int& label : labels) label = label < problem.k ? numbers[label] : label;
  }
  const bool feasible = problem.allows(labels);
  const Clustering given = problem.evaluate(labels, effort.threads);
  effort.work += 2 * mssc::work::kEvaluation * problem.points.n * mssc::work::visit(problem.points.d);
  if (feasible && heuristic.control().stopped()) return given;
  for (int i = 0; i < problem.points.n; ++i) {
    if (bins.standing(i) == Standing::kOut) labels[i] = problem.k;
    if (bins.standing(i) == Standing::kKept && labels[i] == problem.k) labels[i] = 0;
  }
  Descent descent = prepare(heuristic, given.centers, {}, effort);
  // The labels tell how to meet the cannot-links. Otherwise their centers say it all.
  if (feasible || !problem.conflicts.empty()) descent.set_labels(std::move(labels));
  Clustering found = descend(heuristic, descent, effort, goal);
  if (!feasible || found.cost <= given.cost) return found;
  return polished(heuristic, given, descent.prices(), 0, Random(0), effort);
}

Clustering start(const Heuristic& heuristic, Random& random, Effort& effort, Goal goal) {
  if (!heuristic.coarse()) return from_centers(heuristic, seeds(heuristic, random, effort), effort, goal);
  const Clustering below = start(*heuristic.coarse(), random, effort, {.tolerance = tuning::kRoughGain});
  return from_centers(heuristic, below.centers, effort, goal);
}

Clustering stopgap(const Heuristic& heuristic, Random& random, Effort& effort) {
  const Bins& bins = *heuristic.bins();
  if (!heuristic.coarse() || bins.is_flow() || has_quotas(bins)) return {};
  return from_centers(heuristic, drawn_centers(heuristic.problem(), random), effort, {.rival = 0});
}

Clustering change(const Heuristic& heuristic, const Clustering& best, int swaps, const Centers& donor,
                  Random& random, Effort& effort) {
  const double until = effort.work + tuning::kMostImproving;
  Descent origin = prepare(heuristic, best.centers, {}, effort);
  origin.set_labels(best.labels);
  const bool assigned = origin.assign(heuristic.control());
  effort.work += origin.take_work();
  if (!assigned) return {};
  Member parent(origin, random, effort), other = parent;

  if (!donor.empty()) other.means.x = donor;
  Clustering found = best;
  if (!heuristic.bins()->divisible)
    found = polished(heuristic, best, origin.prices(), swaps / 2, Random(random.next()), effort);
  parent.cost = found.cost;
  for (; swaps > 0 && effort.work < until; swaps -= tuning::kSwapsPerTrial) {
    Centers centers = breed(heuristic, parent, donor.empty() ? parent : other, random, effort);
    Prices prices = inherit_prices(*heuristic.bins(), parent, centers, effort);
    const Goal goal{parent.cost, tuning::kHope, mssc::tuning::kTrialGain};
    std::optional<Descent> trial =
        try_centers(heuristic, std::move(centers), std::move(prices), goal, effort);
    if (!trial || !(trial->cost() < parent.cost * (1 - mssc::tuning::kLeastGain))) continue;
    found = finish(heuristic, *trial, effort);
    parent = Member(*trial, random, effort);
  }
  return found;
}

}  // namespace mssc::limited
