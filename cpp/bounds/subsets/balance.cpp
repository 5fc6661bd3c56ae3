#include "bounds/subsets/balance.h"

#include "base/parallel.h"
#include "bounds/subsets/deal.h"
#include "bounds/subsets/safe_bound.h"
#include "bounds/subsets/tuning.h"

namespace mssc::subsets {
namespace {

// The subset's own best clustering, as far as a short search finds it.
Clustering own_best(const NodeTask& task, const Stock& stock, const Part& part, Random random,
                    Effort& effort) {
  auto [points, k, constraints] = model_of(stock.problem, part);
  if (points.n <= k) return {{}, stock.best.centers, 0};
  const Problem problem = Reduction::taking(points, k, constraints).problem;
  Labels labels;
  for (int i : part.points) labels.push_back(stock.best.labels[i]);
  const Heuristic heuristic(problem, task.control, 1);
  const Clustering found = heuristic.from_labels(std::move(labels), effort);
  return heuristic.improve(found, kSwapsPerCluster * k, random, effort);
}

}  // namespace

Balanced balance(NodeTask& task, const Stock& stock, const std::vector<int>& copies, int count, double enough,
                 double most_work) {
  Deal deal(stock, copies, count, true, task.random, task.control);
  Balanced best{{}, kInfinity, {}, 0};
  std::vector<Effort> efforts(count);
  double least_cost = stock.cost * (1 - 1e-9), most_kept = -kInfinity;
  for (int idle = 0;;) {
    deal.even_out();
    std::vector<Part> parts = deal.parts();
    std::vector<Clustering> optima(count);
    const std::uint64_t seed = task.random.next();
    parallel_for(count, task.threads,
                 [&](int s) { optima[s] = own_best(task, stock, parts[s], Random(seed, s), efforts[s]); });
    double kept = 0;
    best.work = deal.work();
    for (int s = 0; s < count; ++s) {
      kept += optima[s].cost;
      best.work += efforts[s].work;
    }
    idle = stock.cost - kept < kLeastProgress * (stock.cost - most_kept) ? 0 : idle + 1;
    if (kept > most_kept) {
      most_kept = kept;
      best.subsets.clear();
      for (int s = 0; s < count; ++s)
        if (!optima[s].labels.empty())
          best.subsets.push_back({std::move(parts[s]), std::move(optima[s].labels)});
    }
    best.overfit = positive(least_cost - most_kept) / (stock.cost + kUnderflow);
    if (best.overfit <= enough || idle >= kMostIdleRounds || best.work > most_work || task.control.stopped())
      return best;
    std::vector<Centers> rivals;
    for (Clustering& optimum : optima) rivals.push_back(std::move(optimum.centers));
    const std::vector<double> costs = deal.add_rivals(rivals, best.overfit * stock.cost, task.threads);
    if (const auto least = std::ranges::min_element(costs); *least < least_cost) {
      least_cost = *least;
      best.better = rivals[least - costs.begin()];
    }
  }
}

}  // namespace mssc::subsets
