#include "heuristic/heuristic.h"

#include <algorithm>

#include "base/parallel.h"
#include "heuristic/assignment.h"
#include "heuristic/swaps.h"

namespace mssc {
namespace {

constexpr double kMostWork = 1e9;  // multiplications for one round of swaps
constexpr int kChains = 2;         // of swaps: fixed, so that the result does not depend on the threads

// In few dimensions a block's centroid stands in well for it. In many it would shrink towards the mean,
// so one member is taken, drawn by its share of the block's weight and spread.
Points shrink(const Points& points, const Blocks& blocks) {
  Points small = blocks.coarsen();
  if (points.d <= 4) return small;
  Random random(0);
  for (int b = 0; b < small.n; ++b) {
    const int first = b * kLanes, size = std::min(kLanes, points.n - first);
    double share[kLanes];
    blocks.distances(b, small.row(b), share);
    MSSC_LANES(i) share[i] = blocks.w[first + i] * (share[i] + kUnderflow);
    const double spread = lane_sum(share) + kUnderflow;
    MSSC_LANES(i) share[i] = (share[i] / spread + blocks.w[first + i] / small.w[b]) / 2;
    int lane = 0;
    for (double left = random.uniform(); lane + 1 < size && (left -= share[lane]) > 0;) ++lane;
    std::copy_n(points.row(blocks.point_at[first + lane]), points.d, small.row(b));
    small.w[b] = blocks.w[first + lane] / share[lane];
  }
  return small;
}

}  // namespace

Heuristic::Heuristic(const Problem& problem, const Control& control, int threads)
    : problem_(problem), control_(control), blocks_(problem.points, threads) {
  if (blocks_.count < std::max(600, 40 * problem.k)) return;
  small_problem_ = std::make_unique<Problem>(Problem{shrink(problem.points, blocks_), problem.k, {}});
  small_ = std::make_unique<Heuristic>(*small_problem_, control, threads);
}

Clustering Heuristic::finish(LocalSearch& search) const {
  search.descend(control_);
  return evaluate(problem_.points, search.labels(), problem_.k);
}

bool Heuristic::place(const Centers& centers, LocalSearch& search) const {
  for (int c = 0; c < problem_.k; ++c) search.move_center(c, &centers[c * blocks_.d]);
  return search.reassign();
}

Clustering Heuristic::from_centers(const Centers& centers) const {
  LocalSearch search(problem_, blocks_);
  return place(centers, search) ? finish(search) : Clustering();
}

Clustering Heuristic::from_labels(Labels labels) const {
  if (!problem_.allows(labels) &&
      !assign_greedily(problem_, evaluate(problem_.points, labels, problem_.k).centers, labels))
    return {};
  LocalSearch search(problem_, blocks_);
  search.set_labels(labels);
  return finish(search);
}

Clustering Heuristic::start(Random& random, const LpSolver& solve_lp) const {
  const Centers centers = small_ ? small_->improve(small_->start(random), 4 * problem_.k, random, 1).centers
                                 : seed_centers(problem_, blocks_, random);
  Clustering found = from_centers(centers);
  if (found.cost < kInfinity) return found;
  Labels labels = nearest_centers(problem_.points, centers);
  return assign_by_lp(problem_, centers, solve_lp, labels) ? from_labels(std::move(labels)) : found;
}

Clustering Heuristic::improve(Clustering best, int trials, Random& random, int threads,
                              const Centers& donor) const {
  if (best.cost == kInfinity || problem_.k == 1 || control_.stopped()) return best;
  Clustering found;
  if (small_) {
    const Clustering before = small_->from_centers(best.centers);
    const Clustering after = small_->improve(before, trials, random, threads, donor);
    if (after.cost < before.cost * (1 - 1e-5)) found = from_centers(after.centers);
  } else {
    // Without the boxes' help, each trial weighs every point against many centers.
    if (blocks_.d > LocalSearch::kBoxDimensions)
      trials = std::min(trials, 4 + static_cast<int>(kMostWork / blocks_.n / blocks_.d / problem_.k));
    LocalSearch origin(problem_, blocks_);
    origin.set_labels(best.labels);
    origin.descend(control_);
    std::vector<LocalSearch> chains(kChains, origin);
    const std::uint64_t seed = random.next();
    parallel_for(kChains, threads, [&](int c) {
      Random own(seed, c);
      try_swaps(problem_, blocks_, chains[c], (trials + 1) / kChains, donor, own, control_);
    });
    std::stable_sort(chains.begin(), chains.end(), [](auto& a, auto& b) { return a.cost() < b.cost(); });
    // With many clusters the chains gain in different places, and the best can take from the other.
    if (problem_.k > 12 && chains[1].cost() < origin.cost())
      try_swaps(problem_, blocks_, chains[0], std::min(trials / 4, problem_.k), chains[1].centers(), random,
                control_);
    found = finish(chains[0]);
  }
  return found.cost < best.cost ? found : best;
}

}  // namespace mssc
