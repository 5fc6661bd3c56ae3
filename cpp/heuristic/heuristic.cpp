#include "heuristic/heuristic.h"

#include <algorithm>

#include "base/parallel.h"
#include "heuristic/assignment.h"
#include "heuristic/coarse.h"
#include "heuristic/limited/coarse.h"
#include "heuristic/limited/placing.h"
#include "heuristic/limited/search.h"
#include "heuristic/merging.h"
#include "heuristic/seeding.h"
#include "heuristic/swaps.h"
#include "model/coloring.h"

namespace mssc {
namespace {

double row_bytes(const Points& points) { return sizeof(double) * (points.d + 4.0); }

bool suits_blocks(const Problem& problem, double memory) {
  const Points& points = problem.points;
  if (points.n < tuning::kSmallRows && 1.0 * points.n * points.d <= tuning::kSmallValues) return true;
  if (points.n * row_bytes(points) > memory) return false;
  return points.d <= (problem.k > tuning::kBoxClusters ? tuning::kBoxDimensions : tuning::kPlanarDimensions);
}

}  // namespace

Heuristic::Heuristic(const Problem& problem, const Control& control, int threads, double memory,
                     bool divisible)
    : problem_(problem), control_(control), threads_(threads) {
  if (!problem.within(kCannotLinks)) {
    bins_.emplace(problem, divisible);
  } else if (suits_blocks(problem, memory)) {
    blocks_.emplace(problem.points, threads, control);
    memory -= problem.points.n * row_bytes(problem.points);
  }
  Problem copy = bins_ ? limited::coarsen(*bins_, memory / 2 / row_bytes(problem.points), control, threads)
                       : Problem{coarsen(memory), problem.k, {}};
  if (copy.points.n <= problem.k) return;
  memory -= copy.points.n * row_bytes(copy.points);
  coarse_problem_ = std::make_unique<Problem>(std::move(copy));
  coarse_ = std::make_unique<Heuristic>(*coarse_problem_, control, threads, memory, true);
}

// Empty if the problem is too small to need a copy.
Points Heuristic::coarsen(double memory) const {
  const Points& points = problem_.points;
  const double k = problem_.k;
  if (control_.stopped() || k == 1) return {};
  if (blocks_) {
    if (blocks_->count < std::max<double>(tuning::kLeastBlocks, tuning::kBlocksPerCluster * k)) return {};
    return coarsen_by_blocks(points, *blocks_);
  }
  const double least = std::max<double>(tuning::kLeastSample, tuning::kSamplePerCluster * k);
  const double wanted = std::max<double>(least, points.n / tuning::kMostShrink);
  const double size = std::min(wanted, memory / 2 / row_bytes(points));
  if (size < least || size * tuning::kLeastShrink > points.n) return {};
  Effort effort{threads_};
  return coarsen_by_sampling(points, problem_.k, static_cast<int>(size), control_, effort);
}

LocalSearch Heuristic::blank(int k, const Effort& effort) const {
  return {problem_, blocks_ ? &*blocks_ : nullptr, k, effort.threads};
}

Clustering Heuristic::finish(LocalSearch& search, Effort& effort, Goal goal) const {
  search.descend(control_, goal);
  effort.work += search.take_work() + work::kEvaluation * problem_.points.n * work::visit(problem_.points.d);
  return evaluate(problem_.points, search.clusters().labels(), problem_.k, effort.threads);
}

std::optional<LocalSearch> Heuristic::place(const Centers& centers, Effort& effort) const {
  LocalSearch search = blank(static_cast<int>(centers.size() / problem_.points.d), effort);
  search.move_centers(centers);
  const bool placed = search.reassign(control_);
  effort.work += search.take_work();
  if (!placed) return {};
  return search;
}

Clustering Heuristic::from_centers(const Centers& centers, Effort& effort, const Control& assigning,
                                   Goal goal) const {
  if (bins_) return assigning.stopped() ? Clustering() : limited::from_centers(*this, centers, effort, goal);
  LocalSearch search = blank(problem_.k, effort);
  search.move_centers(centers);
  if (search.reassign(assigning)) return finish(search, effort, goal);
  effort.work += search.take_work();
  return {};
}

Clustering Heuristic::from_centers(const Centers& centers) const {
  Effort effort{threads_};
  return from_centers(centers, effort, Control());
}

Clustering Heuristic::from_labels(Labels labels) const {
  Effort effort{threads_};
  return from_labels(std::move(labels), effort);
}

Clustering Heuristic::from_labels(Labels labels, Effort& effort, Goal goal) const {
  if (bins_) return limited::from_labels(*this, std::move(labels), effort, goal);
  if (!problem_.allows(labels)) {
    effort.work += work_to_assign(problem_);
    if (!assign_greedily(problem_, evaluate(problem_.points, labels, problem_.k).centers, labels)) return {};
  }
  LocalSearch search = blank(problem_.k, effort);
  search.set_labels(labels);
  return finish(search, effort, goal);
}

Centers Heuristic::seeds(Random& random, Effort& effort) const {
  const Points& points = problem_.points;
  const int k = problem_.k;
  if (bins_) return limited::seeds(*this, random, effort);
  if (coarse_ && blocks_) {
    Clustering first = coarse_->start(random, {}, effort);
    return coarse_->improve(std::move(first), tuning::kStartSwaps * k, random, effort).centers;
  }
  if (coarse_) {
    const Centers centers = coarse_->seeds(random, effort);
    std::optional<LocalSearch> search = coarse_->place(centers, effort);
    if (!search) return centers;
    search->descend(control_, {.tolerance = 1});
    effort.work += search->take_work();
    return search->clusters().centers;
  }
  if (blocks_) return seed_one_by_one(problem_, *blocks_, random, control_, effort);

  // Merging spare seeds away tells the far rows that deserve a cluster from those that were only lucky.
  const int count = std::min(points.n, k + 1 + random.below(std::min(2 * k, tuning::kMostSpareSeeds)));
  Centers centers = seed_in_rounds(points, count, tuning::kSeedRounds, random, control_, effort).seeds;
  const auto size = static_cast<std::size_t>(k) * points.d;
  if (centers.size() > size)
    if (const std::optional<LocalSearch> search = place(centers, effort))
      return merge_down(search->clusters().means(), k, control_, effort);
  centers.resize(std::min(size, centers.size()));
  fill_with_rows(points, k, random, centers);
  return centers;
}

Clustering Heuristic::start(Random& random, const LpSolver& solve_lp) const {
  Effort effort{threads_};
  return start(random, solve_lp, effort);
}

Clustering Heuristic::start(Random& random, const LpSolver& solve_lp, Effort& effort, Goal goal) const {
  if (bins_) return limited::start(*this, random, effort, goal);
  const Centers centers = seeds(random, effort);
  Clustering found = from_centers(centers, effort, Control(), goal);
  if (found.cost < kInfinity || control_.stopped()) return found;
  Labels labels = nearest_centers(problem_.points, centers);
  if (!assign_by_lp(problem_, centers, solve_lp, labels)) {
    const auto links = static_cast<double>(problem_.conflicts.pairs().size());
    const double steps = links * std::min(links, tuning::kRepairSteps);
    effort.work += work::kRepairStep * recolor(problem_, labels, steps, random, control_);
    if (!problem_.allows(labels)) return found;
  }
  return from_labels(std::move(labels), effort, goal);
}

Clustering Heuristic::improve(Clustering best, int trials, Random& random, int threads,
                              const Centers& donor) const {
  Effort effort{threads};
  return improve(std::move(best), trials, random, effort, donor);
}

Clustering Heuristic::improve(Clustering best, int trials, Random& random, Effort& effort,
                              const Centers& donor) const {
  if (best.cost == kInfinity || (problem_.k == 1 && !bins_) || control_.stopped()) return best;
  Clustering found;
  if (coarse_) {
    const Clustering before = coarse_->from_centers(best.centers, effort, control_);
    const Clustering after = coarse_->improve(before, trials, random, effort, donor);
    if (after.cost < before.cost * (1 - tuning::kCoarseGain))
      found = from_centers(after.centers, effort, control_);
  } else if (bins_) {
    found = limited::change(*this, best, trials, donor, random, effort);
  } else {
    found = swap_here(best, trials, random, effort, donor);
  }
  return found.cost < best.cost ? found : best;
}

Clustering Heuristic::swap_here(const Clustering& best, int trials, Random& random, Effort& effort,
                                const Centers& donor) const {
  const Points& points = problem_.points;
  const int k = problem_.k;
  // Without the boxes' help, each trial weighs every point against many centers.
  if (!blocks_ || points.d > tuning::kBoxDimensions)
    trials = std::min(trials, 4 + static_cast<int>(tuning::kMostSwapProducts / points.n / points.d / k));
  LocalSearch origin = blank(k, effort);
  origin.set_labels(best.labels);
  origin.descend(control_);
  effort.work += origin.take_work();
  std::vector<LocalSearch> chains(tuning::kChains, origin);
  std::vector<double> works(tuning::kChains);
  const std::uint64_t seed = random.next();
  parallel_for(tuning::kChains, effort.threads, [&](int c) {
    Random own(seed, c);
    works[c] = try_swaps(chains[c], (trials + 1) / tuning::kChains, donor, own, control_);
  });
  for (double done : works) effort.work += done;
  std::stable_sort(chains.begin(), chains.end(), [](auto& a, auto& b) { return a.cost() < b.cost(); });
  // With many clusters the chains gain in different places, and the best can take from the other.
  if (k > tuning::kChainsMeet && chains[1].cost() < origin.cost())
    effort.work +=
        try_swaps(chains[0], std::min(trials / 4, k), chains[1].clusters().centers, random, control_);
  return finish(chains[0], effort);
}

}  // namespace mssc
